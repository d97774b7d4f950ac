package smo

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

const (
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

// setSize grows with the rows, so that the working set's own cost stays a small
// part of a round's.
func setSize(rows int) int {
	const rowsPerMember, smallest, largest = 24, 128, 1024
	return simd.Pad(min(max(rows/rowsPerMember, smallest), largest))
}

// Footprint bounds the bytes that solving a problem of the given rows takes.
func Footprint(rows int) int64 {
	const bytesPerRow, bytesPerValue = 200, 8
	side := int64(simd.Pad(min(rows, 2*setSize(rows)))) // of the subproblem's matrix
	return bytesPerRow*int64(rows) + bytesPerValue*side*side
}

// round solves one working set, and returns the number of variables that moved.
// On an error it changes nothing.
func (d *descent[T]) round(ctx context.Context, g gap) (int, error) {
	s, sub := d.state, &d.subproblem
	set, share, err := d.chooseSet(ctx, g)
	if err != nil {
		return 0, err
	}
	if err := sub.load(ctx, s, d.k, set, g); err != nil {
		return 0, err
	}

	enough := aimShare * d.tolerance / g.width()
	steps := sub.solve(max(share, enough), s.allowedSteps(setSteps*sub.stride, 0))
	if share > polishShare {
		sub.freezeUnmoved(s)
		steps += sub.solve(max(polishShare, enough/2), s.allowedSteps(polishSteps*sub.stride, steps))
	}
	columns, weights := sub.changes(s)
	if len(columns) == 0 || s.steps > d.maxSteps {
		return 0, errStalled
	}

	product := d.product[:len(d.active)]
	if err := d.k.Multiply(ctx, product, columns, weights); err != nil {
		return 0, err
	}
	for at, i := range d.active {
		s.r[i] -= product[at]
	}
	for at, i := range sub.rows {
		s.set(i, sub.b[at])
	}
	s.steps += steps
	d.idle = 4*len(columns) < len(sub.rows)
	return len(columns), nil
}

// allowedSteps returns as many of the wanted steps as MaxSteps leaves, once a round has taken some.
func (s *state) allowedSteps(wanted, taken int) int {
	if s.problem.MaxSteps == 0 {
		return wanted
	}
	return min(wanted, s.problem.MaxSteps-s.steps-taken)
}

// chooseSet returns the working set by side, and the share of the gap to solve it to.
func (d *descent[T]) chooseSet(ctx context.Context, g gap) (set [2][]int, share float64, err error) {
	size := setSize(len(d.state.all))
	if len(d.active) <= 2*size {
		return d.state.problem.sides(d.active), wholeShare, nil
	}
	set, err = d.neighbourhood(ctx, g, size)
	return set, setShare, err
}
