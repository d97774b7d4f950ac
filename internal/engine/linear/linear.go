// Package linear serves the solver under a linear kernel, K = rate XX'.
//
// The weights w = X'b stand for all of b, so a product Kb needs no kernel values, and a step
// in one variable costs one row. [Matrix.Approach] uses that to come near the dual's optimum,
// by coordinate descent or by Newton's method. Package smo goes on from there by its own rule,
// so nothing here decides whether a problem has converged.
package linear

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Matrix is the kernel matrix of some rows of X. One goroutine may use it at a time.
type Matrix struct {
	X       *rows.Matrix
	Members []int // the rows of X
	Rate    float64
	ISA     simd.ISA
	Pool    *par.Pool

	restriction []int // nil for all the members
	w           []float64
}

// Restrict makes Multiply cover only the given rows, or all if they are nil.
func (m *Matrix) Restrict(active []int) { m.restriction = active }

// Multiply sets dst to the weighted sum of the given columns. It is one pass over the rows,
// which it always finishes, so that a solver that is out of time can still judge its point.
func (m *Matrix) Multiply(_ context.Context, dst []float64, columns []int, weights []float64) error {
	if m.w == nil {
		m.w = make([]float64, m.columns())
	}
	clear(m.w)
	for j, column := range columns {
		rows.AddScaled(m.w, m.Rate*weights[j], m.row(column))
	}
	m.inParallel(len(dst), func(from, to int) {
		for at := from; at < to; at++ {
			i := at
			if m.restriction != nil {
				i = m.restriction[at]
			}
			dst[at] = rows.Dot(m.row(i), m.w)
		}
	})
	return nil
}

func (m *Matrix) row(i int) rows.Row { return m.X.Row(m.Members[i]) }

func (m *Matrix) columns() int {
	_, columns := m.X.Dims()
	return columns
}

// rowWork is the cost of a product with a row, in entries. Finding the row costs as much as a few.
func (m *Matrix) rowWork() int {
	const overhead = 20
	n, _ := m.X.Dims()
	return overhead + rows.Entries(m.X)/n
}

// inParallel cuts the work on n rows into ranges that are each worth a thread.
func (m *Matrix) inParallel(n int, work func(from, to int)) {
	const entriesInTask = 1 << 17
	size := 1 + entriesInTask/m.rowWork()
	m.Pool.Each((n+size-1)/size, func(task int) { work(task*size, min((task+1)*size, n)) })
}
