package smo

import (
	"context"
	"errors"
	"time"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// A descent lowers the objective with the kernel at one precision.
type descent[T simd.Float] struct {
	state     *state
	k         Matrix[T]
	direct    Direct // k, if it is one
	large     bool   // k is direct, and has at least largeRows
	tolerance float64
	maxSteps  int

	active     []int  // the rows whose residual is kept up to date
	sample     []int  // of the active rows, for estimates
	tiers      []tier // the other rows, in the order in which they were set aside
	checkpoint point  // from before the first tier

	focus      focus
	sets       [2]workingSet // one for each side
	subproblem *subproblem[T]
	pending    move // solved, but not yet in the state
	idle       bool // the last round moved few of its set

	began        time.Time
	moves        int     // of variables, in all rounds
	values       float64 // of K, in their products
	product, lag []float64
}

// grace is how long the solver may go on after its context ends, to bring the tiers up to date.
const grace = 300 * time.Millisecond

// largeRows is where a round's product outweighs the costs of overlapping it, and of more tiers. Tests lower it.
var largeRows = 4096

var (
	errStalled = errors.New("smo: stalled")
	errPaused  = errors.New("smo: paused")
)

// stepLimit returns the number of steps after which a descent stalls. While one working
// set holds all the rows, a step is one of LIBSVM's, and so is the limit. A step within
// a part of the rows costs less and does less, so up to ten times as many are allowed.
func stepLimit(rows int) int {
	const libsvmSteps, libsvmStepsPerRow, mostParts = 10_000_000, 100, 10
	parts := min(max(rows/setSize(rows), 1), mostParts)
	return parts * max(libsvmSteps, libsvmStepsPerRow*rows)
}

// descend recomputes the residual with k, and runs until the gap over all rows
// is below the tolerance. It always leaves every row's residual up to date.
func descend[T simd.Float](ctx context.Context, s *state, k Matrix[T], ops *simd.Ops[T], tolerance float64) Status {
	b := s.b
	if s.start != nil {
		b = s.start
	}
	if err := moveTo(ctx, s, k, b, point{r: s.problem.Y}); err != nil {
		return Stopped
	}
	s.start = nil
	return resume(ctx, s, k, ops, tolerance)
}

// resume is descend from the residual as it stands.
func resume[T simd.Float](ctx context.Context, s *state, k Matrix[T], ops *simd.Ops[T], tolerance float64) Status {
	// Below this, a gap is the rounding of the residual itself.
	resolution := sumRounding * max(largest(s.problem.Y), largest(s.r))
	d := &descent[T]{
		state:      s,
		k:          k,
		tolerance:  max(tolerance, resolution),
		maxSteps:   stepLimit(len(s.b)),
		subproblem: takeSubproblem(ops),
		began:      time.Now(),
		product:    make([]float64, len(s.b)),
	}
	defer spareSubproblems.Put(d.subproblem)
	d.direct, _ = k.(Direct)
	d.large = d.direct != nil && len(s.b) >= largeRows
	d.activate(s.all)

	err := d.run(ctx)
	switch {
	case err == nil && s.gap(s.all).width() < tolerance:
		return Converged
	case err == nil || errors.Is(err, errStalled):
		return Stalled
	}
	return Stopped
}

// run advances until the gap over all rows is closed, or an error. It leaves all rows active.
func (d *descent[T]) run(ctx context.Context) error {
	extended, cancel := withGrace(ctx)
	defer cancel()

	var err error
	for err == nil {
		g := d.state.gap(d.active)
		unsolved := g.width() >= d.tolerance // false too if the residual has overflowed
		switch {
		case unsolved && !d.widenIsDue(ctx, g):
			err = d.advance(ctx, g)
		case d.pending.exists():
			err = d.applyPending(ctx)
		case len(d.tiers) > 0:
			err = d.widen(extended)
		default:
			return nil
		}
	}

	if d.pending.exists() {
		err = errors.Join(err, d.applyPending(extended))
	}
	for len(d.tiers) > 0 {
		err = errors.Join(err, d.widen(extended))
	}
	return err
}

// withGrace returns a context that ends a little after ctx.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return extended, func() {
		stopWatching()
		cancel()
	}
}

// advance takes one round from the given gap, unless the pause has come.
func (d *descent[T]) advance(ctx context.Context, g gap) error {
	p := d.state.problem
	madeHeadway := d.state.steps > 0
	if madeHeadway && !p.Pause.IsZero() && time.Now().After(p.Pause) {
		return errPaused
	}
	if p.Progress != nil {
		p.Progress(g.width())
	}
	d.shrink(g)
	return d.round(ctx, g)
}

func (d *descent[T]) activate(rows []int) {
	const sampled = 256
	d.active = rows
	d.sample = seq.Pick(rows, seq.Spaced(len(rows), sampled))
}
