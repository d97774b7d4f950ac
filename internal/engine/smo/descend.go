package smo

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// A descent lowers the objective with the kernel at one precision.
type descent[T simd.Float] struct {
	state     *state
	k         Matrix[T]
	tolerance float64
	maxSteps  int

	active     []int         // the rows whose residual is kept up to date
	sample     []int         // of the active rows, for estimates
	sets       [2]workingSet // one for each side
	idle       bool          // the last round moved under a quarter of its set
	subproblem subproblem[T]
	product    []float64
}

const (
	// The active rows shrink to the violators once those are no more than this share of them.
	shrinkAt = 0.7
	// An epoch that has shrunk ends when its gap has fallen to this share, or
	// after it has moved so many variables for each row.
	epochShare, epochMoves = 1.0 / 8, 16
	// grace is how long the solver may go on after its context ends, to keep the
	// work of the last epoch.
	grace = 300 * time.Millisecond
)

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

	// Below this, a gap is the rounding of the residual itself.
	resolution := sumRounding * max(largest(s.problem.Y), largest(s.r))
	d := &descent[T]{
		state:      s,
		k:          k,
		tolerance:  max(tolerance, resolution),
		maxSteps:   stepLimit(len(b)),
		subproblem: subproblem[T]{ops: ops},
		product:    make([]float64, len(b)),
	}
	for {
		width := s.gap(s.all).width()
		if width < tolerance {
			return Converged
		}
		resolved := width >= d.tolerance // false too if the residual has overflowed
		if !resolved {
			return Stalled
		}
		err := d.epoch(ctx)
		if errors.Is(err, errStalled) {
			return Stalled
		}
		if err != nil {
			return Stopped
		}
	}
}

// epoch starts on all rows, and shrinks them: it sets aside those that are far from
// moving. That guess may be wrong, so it ends once the others have made headway.
func (d *descent[T]) epoch(ctx context.Context) error {
	s := d.state
	d.activate(s.all)
	var (
		checkpoint *point // from before the first shrinking
		movesLeft  int    // from then on
		err        error
	)
	goal := d.tolerance
	for err == nil && movesLeft >= 0 {
		g := s.gap(d.active)
		if g.width() < goal {
			break
		}
		if d.pauseHasCome() {
			err = errPaused
			break
		}
		if s.problem.Progress != nil {
			s.problem.Progress(g.width())
		}

		if fewer := d.fewerRows(g); fewer != nil {
			if checkpoint == nil {
				checkpoint = &point{b: slices.Clone(s.b), r: slices.Clone(s.r)}
				goal = max(goal, epochShare*g.width())
				movesLeft = epochMoves * len(s.all)
			}
			d.activate(fewer)
			d.k.Restrict(fewer)
		}

		var moved int
		moved, err = d.round(ctx, g)
		if checkpoint != nil {
			movesLeft -= moved
		}
	}
	if checkpoint == nil {
		return err
	}
	return errors.Join(err, d.unshrink(ctx, *checkpoint))
}

// pauseHasCome is false before the first step, so that each call makes some headway.
func (d *descent[T]) pauseHasCome() bool {
	pause := d.state.problem.Pause
	return d.state.steps > 0 && !pause.IsZero() && time.Now().After(pause)
}

func (d *descent[T]) activate(rows []int) {
	const sampled = 256
	d.active = rows
	d.sample = seq.Pick(rows, seq.Spaced(len(rows), sampled))
}

// fewerRows returns the violators among the active rows, or nil if too few rows would be set aside.
func (d *descent[T]) fewerRows(g gap) []int {
	s := d.state
	if len(s.all) <= 2*setSize(len(s.all)) {
		return nil
	}
	var violators []int
	for _, rows := range [][]int{d.sample, d.active} { // the sample mostly spares the full pass
		violators = s.violators(violators[:0], rows, g, 0)
		if len(violators) > int(shrinkAt*float64(len(rows))) {
			return nil
		}
	}
	return violators
}

// unshrink brings every row's residual up to date, or else goes back to the checkpoint.
func (d *descent[T]) unshrink(ctx context.Context, checkpoint point) error {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	defer stopWatching()

	s := d.state
	d.k.Restrict(nil)
	err := moveTo(extended, s, d.k, s.b, checkpoint)
	if err != nil {
		for i, b := range checkpoint.b {
			s.set(i, b)
		}
		copy(s.r, checkpoint.r)
	}
	return err
}
