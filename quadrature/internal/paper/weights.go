package paper

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A placement is the points that a method chose.
type placement struct {
	points [][]float64
	// weights[n-1] are the method's own on the first n points, by output and then by
	// point. They are kept only if there will be no refit.
	weights [][][]complex128
}

// record keeps mu's weights times a factor, in place of any on as many points.
func (p *placement) record(mu *measure.Measure, factor float64) {
	n := mu.Len()
	if n == 0 {
		return
	}
	kept := cplx.Zeros(len(mu.Weights), n)
	for o, weights := range mu.Weights {
		for j, w := range weights {
			kept[o][j] = cplx.Scale(factor, w)
		}
	}
	p.weights = append(p.weights[:n-1], kept)
}

// weigh refits the weights on all rows, or keeps the method's own. It also returns
// the error on those rows after each atom.
func (f *fitter) weigh(ctx context.Context, placed placement, all distil.Sample) (model.Expansion, []float64, error) {
	net := distil.Net{Units: f.unitsAt(placed.points), Bias: make([]float64, all.Outputs)}
	if len(placed.points) == 0 {
		return net.Expansion(1), nil, nil
	}
	squares, err := distil.NewLeastSquares(ctx, net.Units, all, f.settings.Threads)
	if err != nil {
		return model.Expansion{}, nil, err
	}
	var path []float64
	if f.settings.NoRefit {
		for n := 0; n < len(placed.weights) && ctx.Err() == nil; n++ {
			net.Weights = f.unitWeights(placed.weights[n])
			path = append(path, squares.RMSE(net.Weights))
		}
	} else {
		net.Weights, net.Bias, path, err = squares.Solve(ctx, f.settings.Ridge)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return model.Expansion{}, nil, err
	}
	if !number.AllFinite(net.Weights...) || !number.AllFinite(path...) {
		return model.Expansion{}, nil, measure.ErrOverflow
	}
	if f.settings.Feature != model.Fourier {
		return net.Expansion(1), path, nil
	}
	waves := len(placed.points)
	if !f.settings.NoRefit { // the refit's path has an error for each unit
		path = seq.Pick(path, sineUnits(waves))
	}
	return joinWaves(net.Expansion(1), waves), path, nil
}

// leastSquaresRows returns some rows, with their targets laid out by row.
func leastSquaresRows(x *data.Matrix, y [][]float64, weights []float64, indices []int) distil.Sample {
	byRow := make([]float64, 0, len(y)*len(y[0]))
	for i := range y[0] {
		for _, output := range y {
			byRow = append(byRow, output[i])
		}
	}
	return distil.Sample{X: x, Y: byRow, Weights: weights, Outputs: len(y), Rows: indices}
}

// atomsAt returns the atoms that points stand for.
func (f *fitter) atomsAt(points [][]float64) gram.Points {
	if f.settings.Feature != model.Section && len(points) > 0 {
		return measure.Neurons(points)
	}
	indices := make([]int, len(points))
	for j, v := range points {
		indices[j] = int(v[0])
	}
	return gram.Points{X: f.sample.x.Select(indices)}
}

// unitsAt returns the real features of the points. A wave has two: its cosine and then its sine.
func (f *fitter) unitsAt(points [][]float64) distil.Units {
	if f.settings.Feature == model.Fourier {
		var both [][]float64
		for _, cosine := range points {
			sine := slices.Clone(cosine)
			sine[len(sine)-1] += math.Pi / 2
			both = append(both, cosine, sine)
		}
		points = both
	}
	atoms := f.atomsAt(points)
	units := distil.Units{Feature: f.settings.Feature, Atoms: atoms.X, Offsets: atoms.Offsets}
	if f.settings.Feature == model.Section {
		units.Kernel = f.settings.Kernel
	}
	return units
}

// unitWeights returns the weights on those features, by unit and then by output.
// For a wave, Re(w exp(i z)) = Re w cos z - Im w sin z.
func (f *fitter) unitWeights(weights [][]complex128) []float64 {
	var flat []float64
	for j := range weights[0] {
		for _, w := range weights {
			flat = append(flat, real(w[j]))
		}
		if f.settings.Feature == model.Fourier {
			for _, w := range weights {
				flat = append(flat, -imag(w[j]))
			}
		}
	}
	return flat
}

// sineUnits returns the index of each wave's second unit.
func sineUnits(waves int) []int {
	units := make([]int, waves)
	for j := range units {
		units[j] = 2*j + 1
	}
	return units
}

// joinWaves makes one atom of the two units of each wave, which share their frequency.
func joinWaves(e model.Expansion, waves int) model.Expansion {
	sines := sineUnits(waves)
	for o := range e.Outputs {
		output := &e.Outputs[o]
		for j, sine := range sines {
			output.Weights[j] = output.Weights[sine-1] + output.Weights[sine]
			output.Sines[j] = output.Sines[sine-1] + output.Sines[sine]
		}
		output.Atoms = output.Atoms[:waves]
		output.Weights = output.Weights[:waves]
		output.Sines = output.Sines[:waves]
	}
	e.Atoms = e.Atoms.Select(sines)
	return e
}
