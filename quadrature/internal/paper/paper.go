// Package paper fits a table by the methods of Sonoda, "Fast Approximation and
// Estimation Bounds of Kernel Quadrature for Infinitely Wide Models" (2020). A
// method places atoms by a sample of the rows; their weights are then refitted on all.
//
// The point of a neuron or a wave of a.x - b is (a, b), and of a wave's complex value
// only the real part counts. The point of a section holds the index of a row of the sample.
package paper

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A fitter is the state of one call of [Fit].
type fitter struct {
	settings Settings
	host     gram.Host
	rng      *rand.Rand
	sample   *sample
	notes    diag.Notes
}

// Fit fits the targets y, which are centred and have a slice for each output. Nil weights mean 1.
func Fit(ctx context.Context, x *data.Matrix, y [][]float64, weights []float64, settings Settings) (Result, error) {
	n, columns := x.Dims()
	if err := cmp.Or(settings.checkMethod(), settings.checkSizes(columns)); err != nil {
		return Result{}, err
	}
	settings.Ridge = cmp.Or(settings.Ridge, defaultRidge)
	host, err := gram.NewHost(settings.Threads)
	if err != nil {
		return Result{}, err
	}
	weighted := slices.DeleteFunc(seq.Range(0, n), func(i int) bool { return weights != nil && weights[i] == 0 })
	if len(weighted) == 0 {
		return Result{}, diag.Errorf("no row has a weight above 0")
	}

	f := &fitter{settings: settings, host: host, rng: random.New(settings.Seed)}
	f.sample = newSample(x, y, weights, f.sampleRows(x, weighted), settings)
	placed, err := f.place(ctx)
	if errors.Is(err, measure.ErrNotFinite) || errors.Is(err, greedy.ErrBadCandidates) {
		return Result{}, measure.ErrOverflow
	}
	if err != nil {
		return Result{}, err
	}
	if len(placed.points) < settings.Atoms {
		f.notes.Add(diag.Notef("stopped at %d atoms, since further steps picked the same ones, or none",
			len(placed.points)))
	}

	expansion, path, err := f.weigh(ctx, placed, leastSquaresRows(x, y, weights, weighted))
	if err != nil {
		return Result{}, err
	}
	if settings.NoRefit && len(path) > 0 && path[len(path)-1]*math.Sqrt(float64(len(y))) > f.sample.targetSize() {
		f.notes.Add(diag.Warnf("without a refit these atoms fit worse than a constant would").
			Advise("drop %v", diag.NoRefit).
			Advise("raise %v", diag.Atoms))
	}
	return Result{Expansion: expansion, Path: path, Notes: f.notes}, nil
}

// The sizes of the sample.
const (
	ridgeRows              = 1500
	minUKQRows, maxUKQRows = 2048, 8192
)

// sampleRows picks the rows that place the atoms, in random order. UKQ passes over
// them at every step, and the other methods factorise their kernel matrix.
func (f *fitter) sampleRows(x *data.Matrix, from []int) []int {
	const passBudget = 1 << 21 // multiplications for one candidate
	size := ridgeRows
	if f.settings.Method == UKQ {
		affordable := int(passBudget / measure.ValueCost(x))
		size = max(minUKQRows, min(maxUKQRows, affordable), 2*f.settings.Atoms)
	}
	if size < len(from) {
		f.notes.Add(diag.Notef("placed the atoms by %d random rows of the %d", size, len(from)))
	}
	return seq.Pick(from, f.rng.Perm(len(from))[:min(size, len(from))])
}

// place runs the method on the sample.
func (f *fitter) place(ctx context.Context) (placement, error) {
	varies := func(y []float64) bool { return slices.Min(y) != slices.Max(y) }
	switch {
	case !number.AllFinite(f.sample.variance, f.sample.rate):
		return placement{}, measure.ErrOverflow
	case !slices.ContainsFunc(f.sample.y, varies):
		return placement{}, nil
	case f.settings.Method == SIR:
		return f.placeByResampling(ctx)
	default:
		return f.placeGreedily(ctx)
	}
}

// operator returns the matrix of the fit's feature at the rows x.
func (f *fitter) operator(x *data.Matrix) gram.Operator {
	return f.host.Operator(gram.Map{Feature: f.settings.Feature, Kernel: f.settings.Kernel}, gram.Points{X: x})
}
