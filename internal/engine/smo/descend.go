package smo

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A descent lowers the objective with the kernel at one precision.
type descent[T simd.Float] struct {
	*state
	k         Matrix[T]
	tolerance float64
	maxSteps  int

	active  []int         // the rows whose residual is kept up to date
	sample  []int         // of the active rows, for estimates
	sets    [2]workingSet // one for each side
	idle    bool          // the last round moved under a quarter of its set
	tile    tile[T]
	product []float64
}

const (
	// Rows are set aside once no more than this share of them contend.
	shrinkAt = 0.7
	// An epoch that has set rows aside ends when its gap has fallen to this
	// share, or after it has moved so many variables for each row.
	epochShare, epochMoves = 1.0 / 8, 16
	// A working set is solved until its gap has fallen to this share, or to the
	// second if it holds every active row.
	setShare, wholeShare = 0.15, 1e-4
	// Each variable that has moved by then costs a kernel column, however far it goes.
	// So those alone go on, to this share.
	polishShare = 0.04
	// Either stage ends after so many steps for each row, as the residual outside may
	// by then point to better variables.
	setSteps, polishSteps = 20, 4
)

var (
	errStalled = errors.New("smo: stalled")
	errPaused  = errors.New("smo: paused")
)

// descend recomputes the residual with k, and runs until the gap over all rows
// is below the tolerance. It always leaves the residual whole.
func descend[T simd.Float](ctx context.Context, s *state, k Matrix[T], ops *simd.Ops[T], tolerance float64) Status {
	n := len(s.b)
	d := &descent[T]{state: s, k: k, maxSteps: max(1e8, 1000*n), product: make([]float64, n)}
	d.tile.ops = ops
	from := s.b
	if s.start != nil {
		from = s.start
	}
	err := moveTo(ctx, s, k, from, nil, s.Y)
	if err == nil {
		s.start = nil
	}
	// Below this, a gap is the rounding of the residual itself.
	d.tolerance = max(tolerance, 0x1p-46*max(largest(s.Y), largest(s.r)))
	for err == nil {
		switch width := s.gap(s.all).width(); {
		case width < tolerance:
			return Converged
		case !(width >= d.tolerance): // or the residual has overflowed
			return Stalled
		}
		err = d.epoch(ctx)
	}
	if errors.Is(err, errStalled) {
		return Stalled
	}
	return Stopped
}

func largest(x []float64) float64 { return max(slices.Max(x), -slices.Min(x)) }

// An epoch starts on all rows, and sets aside those that are far from moving.
// The guess may be wrong, so once the others have made headway, it ends.
func (d *descent[T]) epoch(ctx context.Context) (err error) {
	d.activate(d.all)
	var (
		base, baseResidual []float64 // the last point whose residual is whole
		goal               = d.tolerance
		budget             int // columns to multiply before the guess is checked
	)
	for err == nil {
		g := d.gap(d.active)
		if g.width() < goal || budget < 0 {
			break
		}
		if d.steps > 0 && !d.Pause.IsZero() && time.Now().After(d.Pause) {
			err = errPaused
			break
		}
		if d.Progress != nil {
			d.Progress(g.width())
		}
		if contenders := d.fewerRows(g); contenders != nil {
			if base == nil {
				base, baseResidual = slices.Clone(d.b), slices.Clone(d.r)
				goal, budget = max(goal, epochShare*g.width()), epochMoves*len(d.all)
			}
			d.activate(contenders)
			d.k.Restrict(d.active)
		}
		var moved int
		if moved, err = d.round(ctx, g); base != nil {
			budget -= moved
		}
	}
	if base == nil {
		return err
	}
	return errors.Join(err, d.restore(ctx, base, baseResidual))
}

func (d *descent[T]) activate(rows []int) {
	const sampled = 256
	d.active, d.sample = rows, seq.Pick(rows, seq.Spaced(len(rows), sampled))
}

// fewerRows returns the active rows that contend, or nil if too few would be set aside.
func (d *descent[T]) fewerRows(g gap) []int {
	if len(d.all) <= 2*setSize(len(d.all)) {
		return nil
	}
	var contenders []int
	for _, rows := range [][]int{d.sample, d.active} {
		if contenders = d.contenders(contenders[:0], rows, g, 0); len(contenders) > int(shrinkAt*float64(len(rows))) {
			return nil
		}
	}
	return contenders
}

// grace is how long the solver may go on after its context ends, to keep the
// work of the last epoch.
const grace = 300 * time.Millisecond

// restore brings every row's residual up to date, or else goes back to base.
func (d *descent[T]) restore(ctx context.Context, base, baseResidual []float64) error {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()

	d.k.Restrict(nil)
	err := moveTo(extended, d.state, d.k, d.b, base, baseResidual)
	if err != nil {
		for i, b := range base {
			d.set(i, b)
		}
		copy(d.r, baseResidual)
	}
	return err
}

// setSize grows with the rows, so that the working set's own cost stays a small
// part of a round's.
func setSize(rows int) int { return simd.Pad(min(max(rows/24, 128), 1024)) }

// Footprint bounds the bytes that solving a problem of the given rows takes.
func Footprint(rows int) int64 {
	const perRow = 200
	tile := int64(simd.Pad(min(rows, 2*setSize(rows))))
	return perRow*int64(rows) + 8*tile*tile
}

// round solves one working set, and returns the number of variables that moved.
// On an error it changes nothing.
func (d *descent[T]) round(ctx context.Context, g gap) (int, error) {
	sides, share, size := d.sides(d.active), wholeShare, setSize(len(d.all))
	if len(d.active) > 2*size {
		var err error
		if sides, err = d.neighbourhood(ctx, g, size); err != nil {
			return 0, err
		}
		share = setShare
	}
	t := &d.tile
	if err := t.load(ctx, d.state, d.k, sides, g); err != nil {
		return 0, err
	}
	enough := 0.9 * d.tolerance / g.width()
	steps := t.solve(max(share, enough), setSteps)
	if share > polishShare {
		t.freezeUnmoved(d.state)
		steps += t.solve(max(polishShare, enough/2), polishSteps)
	}
	columns, weights := t.moves(d.state)
	if len(columns) == 0 || d.steps > d.maxSteps {
		return 0, errStalled
	}
	product := d.product[:len(d.active)]
	if err := d.k.Multiply(ctx, product, columns, weights); err != nil {
		return 0, err
	}
	for at, i := range d.active {
		d.r[i] -= product[at]
	}
	for at, i := range t.rows {
		d.set(i, t.b[at])
	}
	d.steps += steps
	d.idle = 4*len(columns) < len(t.rows)
	return len(columns), nil
}
