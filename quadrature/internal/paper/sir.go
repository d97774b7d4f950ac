package paper

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/closedform"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// placeByResampling is SIR. It draws with replacement if its weights are kept, and
// without if they are refitted.
func (f *fitter) placeByResampling(ctx context.Context) (placement, error) {
	pool, err := f.pool(ctx)
	if err != nil {
		return placement{}, err
	}
	const shareOfFit = 0.8 // the refit takes the rest
	f.settings.Progress.Set(shareOfFit)
	f.notes.Add(diag.Notef("the pool of %d has an effective size of %.0f", pool.Len(), pool.EffectiveSize()))

	var placed placement
	drawn := pool.Draw(f.rng, f.settings.Atoms, f.settings.NoRefit)
	resampled := pool.Resampled(drawn, func(draws int, soFar *measure.Measure) {
		if f.settings.NoRefit {
			placed.record(soFar, float64(len(drawn))/float64(draws))
		}
	})
	for _, v := range resampled.Points {
		if f.settings.Feature != model.Section {
			v = f.sample.uncentred(v)
		}
		placed.points = append(placed.points, v)
	}
	return placed, ctx.Err()
}

// usualPool is the size of a pool, where memory allows.
const usualPool = 10_000

// pool returns a large measure, on the centred rows, whose network is about the target.
func (f *fitter) pool(ctx context.Context) (*measure.Measure, error) {
	affordable := measure.MaxHeldNumbers / (1 + f.sample.dim())
	size := cmp.Or(f.settings.Candidates, max(min(usualPool, affordable), 2*f.settings.Atoms))
	switch {
	case f.settings.Feature == model.Section:
		ridge, err := f.ridgeUnder(ctx, f.settings.Kernel)
		if err != nil {
			return nil, err
		}
		return ridge.asMeasure()
	case f.settings.Feature == model.Fourier:
		return f.wavePool(ctx, size)
	case f.sample.dim() == 1:
		return f.ridgeletPool(ctx, size)
	default:
		return f.neuronPool(ctx, size)
	}
}

// ridgeletPool samples the ridgelet transform of rows on a line, as the paper does.
func (f *fitter) ridgeletPool(ctx context.Context, size int) (*measure.Measure, error) {
	function, err := f.sample.onLine()
	if err != nil {
		return nil, err
	}
	density, err := closedform.Ridgelet(function, 0)
	if err != nil {
		return nil, err
	}
	slopeWidth := cmp.Or(f.settings.ProposalWidth, 2*f.sample.slopeWidth())
	offsetWidth := cmp.Or(f.settings.ProposalWidth, f.sample.offsetWidth(slopeWidth))
	points, volumes := f.normalNeurons(size, slopeWidth, offsetWidth)
	for i, v := range points {
		volumes[i] /= random.NormalDensity(v[:1], slopeWidth)
	}
	return measure.Discretise(ctx, f.host, density, points, volumes)
}

// onLine returns the targets of centred rows of one column, each times its weight
// in the trapezoid rule. Equal rows split that weight by their shares.
func (s *sample) onLine() (*measure.Measure, error) {
	points := make([][]float64, s.size())
	axis := make([]float64, s.size())
	shareAt := map[float64]float64{}
	for i, share := range s.shares {
		points[i] = s.centred(i)
		axis[i] = points[i][0]
		shareAt[axis[i]] += share
	}
	slices.Sort(axis)
	axis = slices.Compact(axis)

	values := make([][]float64, len(s.y))
	for i, share := range s.shares {
		x := points[i][0]
		at, _ := slices.BinarySearch(axis, x)
		for o, y := range s.y {
			values[o] = append(values[o], y[i]*measure.TrapezoidWidth(axis, at)*share/shareAt[x])
		}
	}
	return measure.New(points, values...)
}

// offsetWidth is that of offsets which cover the centred rows, under slopes of the given width.
func (s *sample) offsetWidth(slopeWidth float64) float64 {
	const margin = 1.5
	return margin * math.Sqrt(1+slopeWidth*slopeWidth*s.variance)
}

// normalNeurons draws neurons, each with the length of offsets that it stands for.
func (f *fitter) normalNeurons(size int, slopeWidth, offsetWidth float64) (points [][]float64, volumes []float64) {
	points = random.Points(random.Normal(f.sample.dim(), slopeWidth), f.rng, size)
	volumes = make([]float64, size)
	for i, offset := range random.Points(random.Normal(1, offsetWidth), f.rng, size) {
		points[i] = append(points[i], offset...)
		volumes[i] = 1 / (float64(size) * random.NormalDensity(offset, offsetWidth))
	}
	return points, volumes
}

// neuronPool samples the measure of [closedform.NeuronTarget]. The ridgelet transform
// would need the rows' density, which is out of reach in several dimensions.
func (f *fitter) neuronPool(ctx context.Context, size int) (*measure.Measure, error) {
	slopeWidth := cmp.Or(f.settings.ProposalWidth, f.sample.slopeWidth())
	ridge, err := f.ridgeOfNeurons(ctx, slopeWidth)
	if err != nil {
		return nil, err
	}
	points, volumes := f.normalNeurons(size, slopeWidth, f.sample.offsetWidth(slopeWidth))
	if measure.CheckPoints(points) != nil {
		return nil, measure.ErrOverflow
	}
	neurons := f.operator(measure.Matrix(ridge.points))
	sums, err := neurons.Multiply(ctx, gram.Product{At: measure.Neurons(points), Vectors: ridge.alpha})
	if err != nil {
		return nil, err
	}
	values := make([]cplx.Vector, len(sums))
	for o, sum := range sums {
		values[o].Re = sum
	}
	floats.Scale(2/math.SqrtPi, volumes)
	return measure.FromValues(points, values, volumes)
}

// wavePool samples sum_i alpha_i exp(-i v.x_i) under the kernel's spectrum.
func (f *fitter) wavePool(ctx context.Context, size int) (*measure.Measure, error) {
	frequency, err := f.frequencies()
	if err != nil {
		return nil, err
	}
	k := f.settings.Kernel
	if width := f.settings.ProposalWidth; width > 0 {
		k, err = kernel.Kernel{}.WithRate(width * width / 2) // whose spectrum is the proposal
		if err != nil {
			return nil, err
		}
	}
	ridge, err := f.ridgeUnder(ctx, k)
	if err != nil {
		return nil, err
	}
	points := random.Points(frequency, f.rng, size)
	if measure.CheckPoints(points) != nil {
		return nil, measure.ErrOverflow
	}

	cosines := f.operator(measure.Matrix(ridge.points))
	product := gram.Product{At: gram.Points{X: measure.Matrix(points)}, Vectors: ridge.alpha}
	re, err := cosines.Multiply(ctx, product)
	if err != nil {
		return nil, err
	}
	product.At.Offsets = slices.Repeat([]float64{math.Pi / 2}, size) // cos(z + pi/2) = -sin z
	im, err := cosines.Multiply(ctx, product)
	if err != nil {
		return nil, err
	}
	values := make([]cplx.Vector, len(re))
	for o := range values {
		values[o] = cplx.Vector{Re: re[o], Im: im[o]}
	}
	return measure.FromValues(points, values, slices.Repeat([]float64{k.At(0) / float64(size)}, size))
}
