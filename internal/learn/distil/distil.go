// Package distil fits a few atoms to targets on rows: labels when a model is
// grown, and a larger model's outputs when it is compressed.
//
// It picks a width, chooses atoms from a pool by forward selection, solves for
// their weights by ridge regression, and then moves the atoms and their shared
// width, with any layer under them. Held-out rows make every choice. Work is budgeted in
// arithmetic and not in time, so a result depends on neither the machine's speed nor the threads.
package distil

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/progress"
)

const (
	// MaxCandidates keeps the candidates' covariance matrix within a few GB.
	MaxCandidates = 10_000
	// MaxAtoms leaves two candidates for each atom.
	MaxAtoms = MaxCandidates / 2
)

// An Effort scales the work that a fit spends on moving its atoms.
type Effort float64

const (
	// Full is about 10^12 multiplications, or fewer on a small problem.
	Full Effort = 1
	// Rough is enough to compare sizes.
	Rough Effort = 0.08
)

// A Problem is what the fits of every size share. It must not change after the
// first fit, and one goroutine may use it at a time.
type Problem struct {
	// Train is fitted, and HeldOut chooses the width, the ridge and when to stop.
	// They differ only in their rows.
	Train, HeldOut Sample
	// Classes says that each row's targets are probabilities, to be matched by
	// the softmax of the outputs. Otherwise they are matched by least squares.
	Classes bool
	// Pool holds the candidates. A fit takes the first [PoolSize] of them.
	Pool Units
	// Layer, unless it is nil, starts a linear map under the units, which is learned together with them.
	// It has a row for each column of the samples and the candidates, which must then be sparse. The
	// units must be functions of the squared distance, and the rows unweighted. Refit does not apply.
	Layer *data.Matrix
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

	rotated *rotation // made by the first fit
}

// Late reports whether the deadline has passed.
func (p *Problem) Late() bool { return !p.Deadline.IsZero() && time.Now().After(p.Deadline) }

// PoolSize returns the number of candidates for so many atoms, unless that is given.
func PoolSize(atoms, given int) int {
	const fewest, plenty = 600, 3000
	if given > 0 {
		return max(given, atoms)
	}
	return max(min(4*atoms, plenty), 2*atoms, fewest)
}

// A Result is a fitted net.
type Result struct {
	Net Net
	// Layer takes the rows to the space of the net's atoms. It is nil unless the problem has one.
	Layer *Layer
	// Path holds the root mean square error on the training rows after each
	// atom was selected, before any moved.
	Path []float64
	// Loss is on the held-out rows: the mean squared error, or for classes the
	// cross-entropy. It compares fits of one problem.
	Loss float64
	// Logits says that the outputs are those of a softmax.
	Logits bool

	rotated Net     // the net along the principal axes
	ridge   float64 // of least squares
	steps   int     // of the descent, up to the net that was kept
}

var errOverflow = diag.Errorf("the features overflow on these rows").
	Advise("scale them (%v)", diag.Scale.To("standard")).
	Advise("lower the %v, %v or %v", diag.Rate, diag.Degree, diag.Depth)

// Fit returns a net of at most so many atoms: fewer if more would add nothing.
func (p *Problem) Fit(ctx context.Context, atoms int, effort Effort, meter *progress.Meter) (*Result, error) {
	f, err := p.newFitter(ctx, uint64(atoms))
	if err != nil {
		return nil, err
	}
	f.effort = float64(effort)
	f.meter = meter
	r := f.fit(ctx, atoms)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !number.Finite(r.Loss) {
		return nil, errOverflow
	}
	r.Net, err = f.rotated.restore(r.rotated)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Refit fits r again to the given rows, such as those of Train and HeldOut together.
// After least squares, it ends the path with the error that is left on them.
func (p *Problem) Refit(ctx context.Context, r *Result, rows []int) error {
	f, err := p.newFitter(ctx, 0)
	if err != nil {
		return err
	}
	sample := f.rotated.train.WithRows(rows)
	if r.Logits {
		f.fineTune(ctx, r, sample)
	} else {
		m := newMoments(ctx, f.host, r.rotated.Units, sample)
		r.rotated.Weights, r.rotated.Bias = m.solve(r.ridge)
		if len(r.Path) > 0 {
			r.Path[len(r.Path)-1] = math.Sqrt(m.meanSquare(r.rotated.Weights, r.rotated.Bias))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	r.Net, err = f.rotated.restore(r.rotated)
	return err
}

// A fitter makes one fit, along the principal axes. Once ctx ends its steps return
// quickly, with results of the right shape and no meaning, which the caller drops.
type fitter struct {
	problem *Problem
	rotated *rotation
	host    gram.Host
	rng     *rand.Rand
	effort  float64
	meter   *progress.Meter
}

// newFitter returns a fitter that draws from one of the seed's streams.
func (p *Problem) newFitter(ctx context.Context, stream uint64) (*fitter, error) {
	host, err := gram.NewHost(p.Threads)
	if err != nil {
		return nil, err
	}
	if p.rotated == nil {
		rotated, err := rotate(ctx, host, p)
		if err != nil {
			return nil, err
		}
		p.rotated = rotated
	}
	return &fitter{problem: p, rotated: p.rotated, host: host, rng: rand.New(rand.NewPCG(p.Seed, stream))}, nil
}

func (f *fitter) fit(ctx context.Context, atoms int) *Result {
	const selectionRows, rowsPerCandidate = 8000, 4

	pool := f.rotated.pool.first(PoolSize(atoms, f.problem.Candidates))
	if !f.problem.KeepWidth && pool.hasWidth() {
		pool = pool.sharpened(f.chooseWidth(ctx, pool, atoms))
	}
	m := newMoments(ctx, f.host, pool, f.rotated.train.first(max(selectionRows, rowsPerCandidate*pool.count())))
	if m.overflows() {
		return &Result{Loss: math.Inf(1)}
	}
	chosen, path := m.selectForward(ctx, atoms)
	units := pool.pick(chosen)

	var r *Result
	switch movable := len(chosen) > 0 && units.movable(); {
	case movable && f.problem.Classes:
		r = f.descend(ctx, units)
	case movable && f.problem.Layer != nil:
		moved := f.descend(ctx, units)
		f.rotated = underLayer(f.host, f.problem, moved.Layer)
		r = f.solveWeights(ctx, moved.rotated.Units)
	case movable:
		r = f.solveWeights(ctx, f.project(ctx, units))
	default:
		r = f.solveWeights(ctx, units)
	}
	r.Path = path
	return r
}

// solveWeights weights the units by ridge regression on all the training rows.
func (f *fitter) solveWeights(ctx context.Context, u Units) *Result {
	train := newMoments(ctx, f.host, u, f.rotated.train)
	ridge, loss := f.chooseRidge(train, newMoments(ctx, f.host, u, f.rotated.heldOut.first(heldOutRows)))
	weights, bias := train.solve(ridge)
	net := Net{Units: u, Weights: weights, Bias: bias}
	return &Result{Loss: loss, Layer: f.rotated.layer, ridge: ridge, rotated: net}
}
