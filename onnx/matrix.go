package onnx

import (
	"math"

	"github.com/kernwright/kernwright/data"
)

const (
	// smallMatrix is the most elements that are stored densely whatever their fill.
	smallMatrix = 1 << 16
	// leastDenseFill is the share of its entries from which a column is stored densely.
	leastDenseFill = 1.0 / 8
)

// A matrix is a constant of the graph, which each input row meets row by row.
// Its fuller columns are stored densely, and the others as a list of entries.
type matrix struct {
	rows, width int

	dense, others []int     // the columns of each kind
	block         []float64 // the dense columns, one after another

	// The entries in the other columns.
	row, column []int
	values      []float64
}

// newMatrix also stores a column densely if it has an entry beyond ±large.
func newMatrix(rows []data.Row, width int, large float64) *matrix {
	m := &matrix{rows: len(rows), width: width}
	place := make([]int, width) // among the dense columns, or -1
	for j, isDense := range denseColumns(rows, width, large) {
		if isDense {
			place[j] = len(m.dense)
			m.dense = append(m.dense, j)
		} else {
			place[j] = -1
			m.others = append(m.others, j)
		}
	}
	m.block = make([]float64, len(m.dense)*m.rows)
	for i, row := range rows {
		for j, v := range row.All() {
			if place[j] >= 0 {
				m.block[place[j]*m.rows+i] = v
			} else if v != 0 {
				m.row = append(m.row, i)
				m.column = append(m.column, j)
				m.values = append(m.values, v)
			}
		}
	}
	return m
}

// denseColumns says for each column whether to store it densely.
func denseColumns(rows []data.Row, width int, large float64) []bool {
	isDense := make([]bool, width)
	entries := make([]int, width)
	for _, row := range rows {
		for j, v := range row.All() {
			if math.Abs(v) > large {
				isDense[j] = true
			} else if v != 0 {
				entries[j]++
			}
		}
	}
	isSmall := len(rows)*width <= smallMatrix
	for j, n := range entries {
		if n > 0 && (isSmall || float64(n) >= leastDenseFill*float64(len(rows))) {
			isDense[j] = true
		}
	}
	return isDense
}

// product returns the dot product of each row of x with each of the given rows.
func (b *builder) product(x value, width int, rows []data.Row) value {
	m := newMatrix(rows, width, math.Inf(1))
	var terms []value
	if len(m.dense) > 0 {
		picked := b.columns(x, width, m.dense)
		terms = append(terms, b.matrixProduct(picked, b.floats(m.block, len(m.dense), m.rows)))
	}
	if len(m.values) > 0 {
		multiply := func(b *builder, x, a value) value { return b.op("Mul", x, a) }
		terms = append(terms, b.overEntries(x, m, multiply))
	}
	if terms == nil {
		return b.zeros(x, m.rows)
	}
	return b.fold("Add", terms...)
}

// overEntries sums, for each row of m, a term of each listed entry a and of x's entry in its column.
func (b *builder) overEntries(x value, m *matrix, term func(b *builder, x, a value) value) value {
	return b.eachRow(x, m.rows, func(b *builder, row value) value {
		picked := b.op("Gather", row, b.ints(m.column...))
		terms := term(b, picked, b.vector(m.values))
		sums := b.vector(make([]float64, m.rows))
		return b.node("ScatterElements", []value{sums, b.ints(m.row...), terms}, stringAttribute("reduction", "add"))
	})
}
