// Package distil fits a few atoms to targets on rows: labels when a model is
// grown, and a larger model's outputs when it is compressed.
//
// It picks a width, chooses atoms from a pool by forward selection, solves for
// their weights by ridge regression, and then moves the atoms and their shared
// width. Held-out rows settle every choice. Work is budgeted in arithmetic and
// not in time, so a result depends on neither the machine's speed nor the threads.
package distil

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Sample is some rows of a matrix, with their targets.
type Sample struct {
	X *data.Matrix
	// Y holds Outputs numbers for each row of X, and Weights one, or is nil.
	Y, Weights []float64
	Outputs    int
	// Rows are those that count, in random order, so that the first few stand for all.
	Rows []int
}

// first returns at most n of the rows.
func (s Sample) first(n int) Sample {
	s.Rows = s.Rows[:min(n, len(s.Rows))]
	return s
}

func (s Sample) weight(row int) float64 {
	if s.Weights == nil {
		return 1
	}
	return s.Weights[row]
}

func (s Sample) totalWeight() (total float64) {
	for _, row := range s.Rows {
		total += s.weight(row)
	}
	return total
}

func (s Sample) target(row int) []float64 { return s.Y[row*s.Outputs:][:s.Outputs] }

// A Problem is what the fits of every size share.
type Problem struct {
	// Train is fitted, and Held settles the width, the ridge and when to stop.
	// They differ only in their rows.
	Train, Held Sample
	// Classes says that each row's targets are probabilities, to be matched by
	// the softmax of the outputs. Otherwise they are matched by least squares.
	Classes bool
	// Pool holds the candidates. A fit takes the first [PoolSize] of them.
	Pool Units
	// KeepWidth leaves the width of the candidates as it is.
	KeepWidth bool
	// Candidates is the size of the pool, and Ridge the price of squared
	// weights. Zero leaves each to be chosen.
	Candidates int
	Ridge      float64

	Seed    uint64
	Threads int
	// Deadline, unless it is zero, is when the moves must be over.
	Deadline time.Time

	// The first fit turns the rows and the pool to their axes, if they have any.
	axes   *axes
	turned *Problem
}

// Late reports whether the deadline has passed.
func (p *Problem) Late() bool { return !p.Deadline.IsZero() && time.Now().After(p.Deadline) }

// A Result is a fitted net.
type Result struct {
	Net
	// Path holds the root mean square error on the training rows after each
	// atom was selected, before any moved.
	Path []float64
	// Loss is on the held-out rows: the mean squared error, or for classes the
	// divergence of the probabilities. It compares fits of one problem.
	Loss  float64
	Ridge float64
	// Logits says that the outputs are those of a softmax.
	Logits bool
	// Steps counts the moves that were kept.
	Steps int

	turned Net // along the axes
}

var errOverflow = errors.New("the features overflow on these rows; scale them (--scale standard), or lower the rate, degree or depth")

// A fitter makes one fit.
type fitter struct {
	*Problem
	isa      simd.ISA
	threads  *par.Pool
	rng      *rand.Rand
	effort   float64
	progress func(done float64)
}

// Fit returns a net of at most so many atoms: fewer if more would add nothing.
// An effort of 1 lets the moves take about 10^12 multiplications, or fewer on a
// small problem. Progress may be nil.
func (p *Problem) Fit(ctx context.Context, atoms int, effort float64, progress func(done float64)) (*Result, error) {
	f, err := p.newFitter(ctx, atoms)
	if err != nil {
		return nil, err
	}
	if f.effort = effort; progress != nil {
		f.progress = progress
	}
	r := f.fit(ctx, atoms)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if math.IsNaN(r.Loss) || math.IsInf(r.Loss, 0) {
		return nil, errOverflow
	}
	return r, f.publish(r)
}

// Finish fits r's weights again to the given rows, such as those of Train and Held
// together, and ends its path with the error that is left on them.
func (p *Problem) Finish(ctx context.Context, r *Result, rows []int) error {
	f, err := p.newFitter(ctx, 0)
	if err != nil {
		return err
	}
	s := f.Train
	if s.Rows, r.Net = rows, r.turned; r.Logits {
		f.settle(ctx, r, s)
	} else {
		m := f.moments(ctx, r.Units, s)
		if r.Weights, r.Bias = m.solve(r.Ridge); len(r.Path) > 0 {
			r.Path[len(r.Path)-1] = math.Sqrt(m.meanSquare(r.Weights, r.Bias))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f.publish(r)
}

// publish turns r's atoms back from the axes.
func (f *fitter) publish(r *Result) (err error) {
	if r.turned = r.Net; f.axes != nil {
		r.Atoms, err = f.axes.restore(r.Atoms)
	}
	return err
}

// PoolSize returns the number of candidates for so many atoms, unless that is given.
func PoolSize(atoms, given int) int {
	if given > 0 {
		return max(given, atoms)
	}
	return max(min(4*atoms, 3000), 2*atoms, 600)
}

func (p *Problem) newFitter(ctx context.Context, atoms int) (*fitter, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	f := &fitter{p, isa, par.New(p.Threads), rand.New(rand.NewPCG(p.Seed, uint64(atoms))), 1, func(float64) {}}
	if p.turned == nil {
		turned := *p
		if turned.axes = f.findAxes(ctx); turned.axes != nil {
			if turned.Train.X, err = turned.axes.reduce(ctx, f, p.Train.X, false); err != nil {
				return nil, err
			}
			turned.Held.X = turned.Train.X
			if turned.Pool.Atoms, err = turned.axes.reduce(ctx, f, p.Pool.Atoms, true); err != nil {
				return nil, err
			}
		}
		p.turned = &turned
	}
	f.Problem = p.turned
	return f, nil
}

func (f *fitter) fit(ctx context.Context, atoms int) *Result {
	pool := f.Pool.first(PoolSize(atoms, f.Candidates))
	if !f.KeepWidth && pool.hasWidth() {
		pool = pool.sharpened(f.chooseWidth(ctx, pool, atoms))
	}
	m := f.moments(ctx, pool, f.Train.first(max(8000, 4*pool.count())))
	if m.overflows() {
		return &Result{Loss: math.Inf(1)}
	}
	chosen, path := m.selectForward(ctx, atoms)
	units := pool.pick(chosen)

	var r *Result
	switch movable := len(chosen) > 0 && units.movable(); {
	case movable && f.Classes:
		r = f.descend(ctx, units)
	case movable:
		r = f.refit(ctx, f.project(ctx, units))
	default:
		r = f.refit(ctx, &Result{Net: Net{Units: units}})
	}
	r.Path = path
	return r
}
