package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// queries are rows to be compared with a panel. The zero value is empty.
type queries[T simd.Float] struct {
	values    []T        // one row after another
	terms     []T        // each row's own term of a distance
	rows      []rows.Row // if they are sparse
	positions []int32    // in a table of distances
}

func (q *queries[T]) len() int { return len(q.terms) }

// reset empties q, and makes room for n rows.
func (a *arithmetic[T]) reset(q *queries[T], n int) {
	q.values = resize(q.values, n*a.columns)[:0]
	q.terms = resize(q.terms, n)[:0]
	q.rows = q.rows[:0]
	q.positions = q.positions[:0]
}

// add appends a row to q. A sparse row must not change while q is in use.
func (a *arithmetic[T]) add(q *queries[T], row rows.Row) {
	start := len(q.values)
	q.values = slices.Grow(q.values, a.columns)[:start+a.columns]
	q.terms = append(q.terms, a.convert(q.values[start:], row))
	a.expand(q.values[start:])
	if a.sparse {
		q.rows = append(q.rows, row)
	}
}

// addMember is add for row i of the matrix that was measured, which may be converted already.
func (a *arithmetic[T]) addMember(q *queries[T], x *rows.Matrix, converted *convertedRows[T], i int) {
	switch {
	case a.table != nil:
		q.positions = append(q.positions, a.table.positions[i])
		q.terms = append(q.terms, 0)
	case converted != nil:
		coordinates, term := converted.row(i)
		q.values = append(q.values, coordinates...)
		q.terms = append(q.terms, term)
		a.expand(q.values[len(q.values)-a.columns:])
	default:
		a.add(q, x.Row(i))
	}
}

// expand prepares a query y for |x-y|^2 = |x|^2 + |y|^2 + x.(-2y), if distances are expanded.
func (a *arithmetic[T]) expand(y []T) {
	if !a.expanded {
		return
	}
	for k := range y {
		y[k] *= -2
	}
}

// loadOne makes q a single row.
func (a *arithmetic[T]) loadOne(q *queries[T], row rows.Row) {
	a.reset(q, 1)
	a.add(q, row)
}

// loadRange makes q the points from up to to.
func (a *arithmetic[T]) loadRange(q *queries[T], points Points, from, to int) {
	a.reset(q, to-from)
	for i := from; i < to; i++ {
		a.add(q, points.X.Row(i))
	}
	addOffsets(q.terms, points.offsets(from, to))
}

// loadAll returns all the points as queries.
func (a *arithmetic[T]) loadAll(points Points) *queries[T] {
	q := new(queries[T])
	a.loadRange(q, points, 0, points.Len())
	return q
}
