package smo

import (
	"context"
	"math"
)

// A move takes a working set's variables to new values. While it is pending the state
// lacks it, and the set's rows are locked, so that the next set can be chosen from the others.
type move struct {
	rows []int
	b    []float64

	columns []int     // the rows whose variables change
	weights []float64 // by how much; both are the subproblem's, until it is next asked for its changes
}

func (m *move) exists() bool { return len(m.columns) > 0 }

// overlapPays reports whether the next set may be chosen while a move is pending. It then lacks
// this set's rows. So many of those must have moved, and many others must be support vectors.
func (d *descent[T]) overlapPays(moved, size int) bool {
	const setsOfSupportVectors = 3
	if !d.large || moved < size/4 {
		return false
	}
	nonzero := 0
	for _, i := range d.sample {
		nonzero += indicator(d.state.b[i] != 0)
	}
	return nonzero*len(d.active)/len(d.sample) >= setsOfSupportVectors*size
}

// postpone makes the subproblem's solution the pending move.
func (d *descent[T]) postpone() {
	s, sub := d.state, d.subproblem
	m := &d.pending
	m.rows = append(m.rows[:0], sub.rows...)
	m.b = append(m.b[:0], sub.b...)
	m.columns, m.weights = sub.changes(s)
	if m.exists() {
		for _, i := range m.rows {
			s.offsets[i] = offsets{up: math.Inf(-1), down: math.Inf(1)}
		}
	}
}

// applyPending puts the pending move in the state. On an error it drops the move.
func (d *descent[T]) applyPending(ctx context.Context) error {
	err := d.multiplyPending(ctx)
	d.endPending(err == nil)
	return err
}

func (d *descent[T]) multiplyPending(ctx context.Context) error {
	return d.k.Multiply(ctx, d.product[:len(d.active)], d.pending.columns, d.pending.weights)
}

// endPending ends the pending move: it is made if its product is known, and otherwise dropped.
func (d *descent[T]) endPending(known bool) {
	s, m := d.state, &d.pending
	if known {
		for at, i := range d.active {
			s.r[i] -= d.product[at]
		}
		for a, i := range m.rows {
			s.b[i] = m.b[a]
		}
		d.moves += len(m.columns)
		d.values += float64(len(m.columns)) * float64(len(d.active))
	}
	for _, i := range m.rows {
		s.set(i, s.b[i]) // which unlocks it
	}
	m.columns = m.columns[:0]
	m.weights = m.weights[:0]
}
