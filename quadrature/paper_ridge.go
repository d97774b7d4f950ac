package quadrature

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A ridgeFit is the kernel ridge regression on the sample, from which EKQ and SIR start.
type ridgeFit struct {
	gram   [][]float64
	alpha  [][]float64
	points [][]float64 // the centred rows, or for sections their indices
}

// slope is the width of the slopes whose neurons make a kernel about as wide as the run's.
func (r *paperRun) slope() float64 { return math.Sqrt(r.rate / 0.75) }

// fitRidge fits the sample under k, or for neurons under the kernel of the slope.
func (r *paperRun) fitRidge(ctx context.Context, k kernel.Kernel, slope float64) (f ridgeFit, err error) {
	n := len(r.shares)
	for i := range n {
		if f.points = append(f.points, []float64{float64(i)}); r.feature != model.Section {
			f.points[i] = r.centred(i)
		}
	}
	if r.feature.IsNeuron() {
		f.gram = grid[float64](n, n)
		err = r.processor.threads.For(ctx, n, func(i int) {
			for j := i; j < n; j++ {
				f.gram[i][j] = real(NeuronKernel(slope).Eval(f.points[i], f.points[j]))
			}
		})
	} else {
		f.gram, err = r.sections(k, r.x).values(ctx, atomSet{x: r.x})
	}
	if err != nil {
		return f, err
	}
	var diagonal float64
	for i, row := range f.gram {
		if diagonal += row[i] / float64(n); !allFinite(row) {
			return f, errOverflow
		}
	}
	// Enough ridge to smooth noise away, which would only inflate the total variation.
	system, ridge := mat.NewSymDense(n, nil), 0.003*cmp.Or(diagonal, 1)/math.Sqrt(float64(n))
	for i, row := range f.gram {
		for j := i; j < n; j++ {
			system.SetSym(i, j, row[j])
		}
		system.SetSym(i, i, row[i]+ridge/max(r.shares[i], 1e-9))
	}
	f.alpha, err = solveDefinite(system, r.y)
	return f, err
}

// ridgeQuest is EKQ. Its kernel on the atoms calls two of them close if their features are, on the rows.
func (r *paperRun) ridgeQuest(ctx context.Context) (q quest, err error) {
	f, err := r.fitRidge(ctx, r.kernel, r.slope())
	if err != nil {
		return q, err
	}
	fit, err := NewMeasure(f.points, f.alpha...)
	if err != nil {
		return q, errOverflow
	}
	var target Target
	dim := len(r.centre)
	spread, room := math.Sqrt(r.variance/float64(dim)), math.Sqrt(1+2/float64(dim))
	switch q.restate = r.uncentred; r.feature {
	case model.Section:
		q.restate = slices.Clone
		target, err = MeasureTarget(ctx, Func(func(v, w []float64) complex128 { return complex(f.gram[int(v[0])][int(w[0])], 0) }), fit)
	case model.Fourier:
		var k kernel.Kernel
		if k, err = k.WithRate(spread * room * spread * room / 2); err == nil {
			target, err = WaveTarget(fit, 1/math.Sqrt(2*r.rate), k)
		}
		q.proposal = Normal(dim, cmp.Or(r.width, room*math.Sqrt(2*r.rate)))
	default:
		target, err = NeuronTarget(fit, r.slope(), 1/(spread*room), 1)
		if q.proposal = Normal(dim+1, r.width); r.width == 0 {
			q.proposal = func(rng *rand.Rand) []float64 { return r.throughRow(rng, room*r.slope()) }
		}
	}
	// The target's norm would serve only for bounds, which nobody reads here.
	q.space = func(int) space { return &kernelSpace{processor: r.processor, target: target, norm: math.NaN()} }
	return q, err
}

// resample is SIR: with replacement if its weights are kept, and without if they are refitted.
func (r *paperRun) resample(ctx context.Context) (t trail, err error) {
	size := cmp.Or(r.candidates, max(min(10000, maxWeights/(1+len(r.centre))), 2*r.atoms))
	var pool *Measure
	switch {
	case r.feature == model.Section:
		var f ridgeFit
		if f, err = r.fitRidge(ctx, r.kernel, 0); err == nil {
			pool, err = NewMeasure(f.points, f.alpha...)
		}
	case r.feature == model.Fourier:
		pool, err = r.wavePool(ctx, size)
	case len(r.centre) == 1:
		pool, err = r.ridgeletPool(ctx, size)
	default:
		pool, err = r.neuronPool(ctx, size)
	}
	if err != nil {
		return t, err
	}
	r.progress(0.8)
	r.note("the pool of %d has an effective size of %.0f", pool.Len(), pool.EffectiveSize())
	drawn := drawBySize(r.rng, pool.sizes(), r.atoms, r.noRefit)
	sample := pool.evenlyOn(drawn, func(draws int, weights [][]complex128) {
		if r.noRefit {
			t.record(weights, float64(len(drawn))/float64(draws))
		}
	})
	for _, v := range sample.points {
		if r.feature != model.Section {
			v = r.uncentred(v)
		}
		t.points = append(t.points, v)
	}
	return t, ctx.Err()
}

// ridgeletPool samples the ridgelet transform of rows on a line, as the paper
// does. Each stands for its cell, which equal rows share by their weights.
func (r *paperRun) ridgeletPool(ctx context.Context, size int) (*Measure, error) {
	x, weightAt := make([][]float64, len(r.shares)), map[float64]float64{}
	var line []float64
	for i, share := range r.shares {
		x[i] = r.centred(i)
		line, weightAt[x[i][0]] = append(line, x[i][0]), weightAt[x[i][0]]+share
	}
	slices.Sort(line)
	line = slices.Compact(line)
	values := grid[float64](len(r.y), len(x))
	for i, share := range r.shares {
		at, _ := slices.BinarySearch(line, x[i][0])
		for o, y := range r.y {
			values[o][i] = y[i] * cellWidth(line, at) * share / weightAt[x[i][0]]
		}
	}
	f, err := NewMeasure(x, values...)
	if err != nil {
		return nil, err
	}
	density, err := Ridgelet(f, 0)
	if err != nil {
		return nil, err
	}
	slope := cmp.Or(r.width, 2*r.slope())
	points, volumes := r.normalPool(size, slope, cmp.Or(r.width, r.offsetWidth(slope)))
	for i, v := range points {
		volumes[i] /= normalDensity(v[:1], slope)
	}
	return r.weigh(ctx, density, points, volumes)
}

// offsetWidth is that of offsets which cover the centred rows, under slopes of the given width.
func (r *paperRun) offsetWidth(slope float64) float64 {
	return 1.5 * math.Sqrt(1+slope*slope*r.variance)
}

// normalPool draws neurons, each with the length of offsets that it stands for.
func (r *paperRun) normalPool(size int, slope, offset float64) (points [][]float64, volumes []float64) {
	points = Normal(len(r.centre), slope).draw(r.rng, size)
	for i := range points {
		b := Normal(1, offset)(r.rng)
		points[i], volumes = append(points[i], b...), append(volumes, 1/(float64(size)*normalDensity(b, offset)))
	}
	return points, volumes
}

// neuronPool samples the measure of [NeuronTarget]. The ridgelet transform would
// need the rows' density, which is out of reach in several dimensions.
func (r *paperRun) neuronPool(ctx context.Context, size int) (*Measure, error) {
	slope := cmp.Or(r.width, r.slope())
	f, err := r.fitRidge(ctx, r.kernel, slope)
	if err != nil {
		return nil, err
	}
	points, volumes := r.normalPool(size, slope, r.offsetWidth(slope))
	if checkPoints(points) != nil {
		return nil, errOverflow
	}
	sums, err := r.neurons(gram.GaussianDerivative, denseRows(f.points)).sums(ctx, neuronsAt(points), f.alpha, nil)
	if err != nil {
		return nil, err
	}
	var values []vector
	for _, sum := range sums {
		values = append(values, vector{re: sum})
	}
	floats.Scale(2/math.SqrtPi, volumes)
	return measureOf(points, values, volumes)
}

// wavePool samples sum_i alpha_i exp(-i v.x_i) under the kernel's spectrum.
func (r *paperRun) wavePool(ctx context.Context, size int) (*Measure, error) {
	frequency, err := r.frequencies()
	k := r.kernel
	if err == nil && r.width > 0 {
		k, err = kernel.Kernel{}.WithRate(r.width * r.width / 2)
	}
	if err != nil {
		return nil, err
	}
	f, err := r.fitRidge(ctx, k, 0)
	if err != nil {
		return nil, err
	}
	points := frequency.draw(r.rng, size)
	if checkPoints(points) != nil {
		return nil, errOverflow
	}
	s, waves := r.neurons(gram.Cosine, denseRows(f.points)), denseRows(points)
	cosines, err := s.sums(ctx, atomSet{x: waves}, f.alpha, nil)
	sines, other := s.sums(ctx, atomSet{waves, slices.Repeat([]float64{math.Pi / 2}, size)}, f.alpha, nil) // cos(z + pi/2) = -sin z
	if err = cmp.Or(err, other); err != nil {
		return nil, err
	}
	var values []vector
	for o := range cosines {
		values = append(values, vector{cosines[o], sines[o]})
	}
	return measureOf(points, values, slices.Repeat([]float64{k.At(0) / float64(size)}, size))
}
