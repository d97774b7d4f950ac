package smo

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/seq"
)

// A tier is some rows that were set aside, as they were far from moving. That guess may
// be wrong, so they are brought up to date and checked before the solver ends.
//
// On a large direct matrix each shrinking makes a tier, and the rows that were farthest
// wait longest. Elsewhere the rows are few or their columns cached, which makes it cheap
// to check them all at once and often. There is then one tier, of all the rows.
type tier struct {
	rows  []int
	outer []int     // the rows that were active before
	b     []float64 // their variables then
	moves int       // the descent's count then

	// The rows are checked after so many more moves, or once the gap is below the goal.
	patience int
	goal     float64
}

const (
	// The active rows shrink to those that may move, once those are no more than this share of them.
	shrinkAt = 0.7
	// A tier of all the rows is checked when the gap has fallen to this share, or after so many moves for each row.
	checkShare, checkMoves = 1.0 / 8, 16
)

// shrink sets aside the rows that are far from moving, if they are many.
func (d *descent[T]) shrink(g gap) {
	s := d.state
	fewer := d.fewerRows(g)
	if fewer == nil {
		return
	}
	if len(d.tiers) == 0 {
		d.checkpoint = point{b: slices.Clone(s.b), r: slices.Clone(s.r)}
	}
	if d.large || len(d.tiers) == 0 {
		d.tiers = append(d.tiers, d.newTier(fewer, g))
	}
	d.activate(fewer)
	d.restrict(fewer)
}

// newTier returns the tier for a shrinking to fewer rows.
func (d *descent[T]) newTier(fewer []int, g gap) tier {
	t := tier{outer: d.active, b: seq.Pick(d.state.b, d.active), moves: d.moves}
	if d.large {
		t.rows = without(d.active, fewer)
		t.patience = len(t.rows) // by when the rounds have cost as much as the check can
		return t
	}
	t.rows = d.active
	t.patience = checkMoves * len(t.rows)
	t.goal = checkShare * g.width()
	return t
}

// fewerRows returns the active rows that may move, or nil if too few would be set aside.
func (d *descent[T]) fewerRows(g gap) []int {
	s := d.state
	if len(s.all) <= 2*setSize(len(s.all)) {
		return nil
	}
	if d.large {
		g = s.narrowed(g, d.sample)
	}
	var fewer []int
	for _, rows := range [][]int{d.sample, d.active} { // the sample mostly spares the full pass
		fewer = s.violators(slices.Grow(fewer[:0], len(rows)), rows, g, 0)
		if len(fewer) > int(shrinkAt*float64(len(rows))) {
			return nil
		}
	}
	if d.pending.exists() {
		fewer = append(fewer, d.pending.rows...)
		slices.Sort(fewer)
	}
	return fewer
}

// narrowed brings the ends of a gap within a few times the sample's typical violation of its bias.
// Among many rows the ends are outliers, which tell little of how far the residual has yet to move.
func (s *state) narrowed(g gap, sample []int) gap {
	const deviations, fewestViolators = 3, 8
	for side, rows := range s.problem.sides(sample) {
		bias := s.bias(rows, g[side])
		var squares, violators float64
		for _, i := range rows {
			if v := s.violation(i, bias); v >= 0 {
				squares += v * v
				violators++
			}
		}
		if violators >= fewestViolators {
			reach := deviations * math.Sqrt(squares/violators)
			g[side].top = min(g[side].top, bias+reach)
			g[side].bottom = max(g[side].bottom, bias-reach)
		}
	}
	return g
}

// without returns the rows that are not among some of them. Both lists rise.
func without(rows, some []int) []int {
	rest := make([]int, 0, len(rows)-len(some))
	for _, i := range rows {
		if len(some) > 0 && some[0] == i {
			some = some[1:]
		} else {
			rest = append(rest, i)
		}
	}
	return rest
}

// widenIsDue reports whether some tier should be checked now: by its own terms,
// or because the context's deadline will soon leave no time for it.
func (d *descent[T]) widenIsDue(ctx context.Context, g gap) bool {
	const caution = 1.5
	var owed float64 // values of K, at most
	for _, t := range d.tiers {
		moves := d.moves - t.moves
		if g.width() < t.goal || moves > t.patience {
			return true
		}
		owed += float64(len(t.rows)) * float64(min(moves, len(t.outer)))
	}
	deadline, limited := ctx.Deadline()
	if !limited || owed == 0 {
		return false
	}
	needed := caution * time.Since(d.began).Seconds() * owed / d.values
	return needed > time.Until(deadline).Seconds()
}

// widen brings the last tier up to date and makes it active, or else goes back to the checkpoint.
func (d *descent[T]) widen(ctx context.Context) error {
	s := d.state
	last := len(d.tiers) - 1
	t := d.tiers[last]
	d.tiers = d.tiers[:last]

	changed, weights := changes(seq.Pick(s.b, t.outer), t.b)
	product := d.product[:len(t.rows)]
	d.restrict(t.rows)
	if err := d.k.Multiply(ctx, product, seq.Pick(t.outer, changed), weights); err != nil {
		d.goBack()
		return err
	}
	if !d.large {
		copy(s.r, d.checkpoint.r)
	}
	for at, i := range t.rows {
		s.r[i] -= product[at]
	}
	d.activate(t.outer)
	d.restrict(t.outer)
	return nil
}

// goBack returns to the checkpoint, with all rows active.
func (d *descent[T]) goBack() {
	s := d.state
	for i, b := range d.checkpoint.b {
		s.set(i, b)
	}
	copy(s.r, d.checkpoint.r)
	d.tiers = nil
	d.activate(s.all)
	d.restrict(s.all)
}

func (d *descent[T]) restrict(rows []int) {
	if len(rows) == len(d.state.all) {
		rows = nil
	}
	d.k.Restrict(rows)
}
