package quadrature

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// atomsAt returns the atoms that points stand for.
func (r *paperRun) atomsAt(points [][]float64) atomSet {
	switch {
	case len(points) == 0:
		return atomSet{x: r.x.Select(nil)}
	case r.feature != model.Section:
		return neuronsAt(points)
	}
	rows := make([]int, len(points))
	for j, v := range points {
		rows[j] = int(v[0])
	}
	return atomSet{x: r.x.Select(rows)}
}

// unitsAt returns the real features of the points: for a wave, its cosine and then its sine.
func (r *paperRun) unitsAt(points [][]float64) distil.Units {
	if r.feature == model.Fourier {
		var both [][]float64
		for _, v := range points {
			late := slices.Clone(v)
			late[len(v)-1] += math.Pi / 2
			both = append(both, v, late)
		}
		points = both
	}
	atoms := r.atomsAt(points)
	u := distil.Units{Feature: r.feature, Atoms: atoms.x, Offsets: atoms.offsets}
	if r.feature == model.Section {
		u.Kernel = r.kernel
	}
	return u
}

// unitWeights returns the weights on those features, by unit and then by output.
func (r *paperRun) unitWeights(weights [][]complex128) (flat []float64) {
	for j := range weights[0] {
		for _, w := range weights {
			flat = append(flat, real(w[j]))
		}
		for o := 0; o < len(weights) && r.feature == model.Fourier; o++ {
			flat = append(flat, -imag(weights[o][j]))
		}
	}
	return flat
}

// finish refits the weights on all rows, or keeps the method's own, and measures the path there.
func (r *paperRun) finish(ctx context.Context, t trail, all distil.Sample) (e model.Expansion, path []float64, err error) {
	net := distil.Net{Units: r.unitsAt(t.points), Bias: make([]float64, all.Outputs)}
	if len(t.points) == 0 {
		return net.Expansion(1), nil, nil
	}
	problem, err := distil.NewLeastSquares(ctx, net.Units, all, r.paperSettings.threads)
	if err != nil {
		return e, nil, err
	}
	if r.noRefit {
		for j := 0; j < len(t.weights) && ctx.Err() == nil; j++ {
			net.Weights = r.unitWeights(t.weights[j])
			path = append(path, problem.RMSE(net.Weights))
		}
	} else {
		net.Weights, net.Bias, path, err = problem.Solve(ctx, r.ridge)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return e, nil, err
	}
	if !allFinite(net.Weights) || !allFinite(path) {
		return e, nil, errOverflow
	}
	if e = net.Expansion(1); r.feature == model.Fourier {
		e, path = joinWaves(e, path, len(t.points))
	}
	return e, path, nil
}

// joinWaves makes one wave of each pair, which shares its frequency. A path with a value for every unit keeps every second.
func joinWaves(e model.Expansion, path []float64, waves int) (model.Expansion, []float64) {
	seconds := make([]int, waves)
	for j := range seconds {
		seconds[j] = 2*j + 1
	}
	for o, output := range e.Outputs {
		for j, at := range seconds {
			output.Weights[j], output.Sines[j] = output.Weights[at-1]+output.Weights[at], output.Sines[at-1]+output.Sines[at]
		}
		e.Outputs[o] = model.Output{Bias: output.Bias, Atoms: output.Atoms[:waves], Weights: output.Weights[:waves], Sines: output.Sines[:waves]}
	}
	if e.Atoms = e.Atoms.Select(seconds); len(path) > waves {
		path = seq.Pick(path, seconds)
	}
	return e, path
}
