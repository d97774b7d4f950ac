package onnx

import (
	"math"

	"github.com/kernwright/kernwright/data"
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
	m, entries := &matrix{rows: len(rows), width: width}, make([]int, width)
	for _, row := range rows {
		for j, v := range row.All() {
			if math.Abs(v) > large {
				entries[j] = m.rows
			} else if v != 0 {
				entries[j]++
			}
		}
	}
	small, place := m.rows*width <= 1<<16, make([]int, width)
	for j, n := range entries {
		if n > 0 && (small || 8*n >= m.rows) {
			place[j], m.dense = len(m.dense), append(m.dense, j)
		} else {
			place[j], m.others = -1, append(m.others, j)
		}
	}
	m.block = make([]float64, len(m.dense)*m.rows)
	for i, row := range rows {
		for j, v := range row.All() {
			if place[j] >= 0 {
				m.block[place[j]*m.rows+i] = v
			} else if v != 0 {
				m.row, m.column, m.values = append(m.row, i), append(m.column, j), append(m.values, v)
			}
		}
	}
	return m
}

func rowsOf(m *data.Matrix) []data.Row {
	n, _ := m.Dims()
	rows := make([]data.Row, n)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return rows
}

// product returns the dot product of each row of x with each of the given rows.
func (b *builder) product(x value, width int, rows []data.Row) value {
	m := newMatrix(rows, width, math.Inf(1))
	var terms []value
	if len(m.dense) > 0 {
		terms = append(terms, b.op("MatMul", b.columns(x, width, m.dense), b.floats(m.block, len(m.dense), m.rows)))
	}
	if len(m.values) > 0 {
		terms = append(terms, b.overEntries(x, m, func(b *builder, x, a value) value { return b.op("Mul", x, a) }))
	}
	if terms == nil {
		return b.zeros(x, m.rows)
	}
	return b.fold("Add", terms)
}

// overEntries sums, for each row of m, a term of each listed entry a and of x's entry in its column.
func (b *builder) overEntries(x value, m *matrix, term func(b *builder, x, a value) value) value {
	return b.eachRow(x, m.rows, func(b *builder, row value) value {
		terms := term(b, b.op("Gather", row, b.ints(m.column...)), b.vector(m.values))
		sums := b.vector(make([]float64, m.rows))
		return b.node("", "ScatterElements", []value{sums, b.ints(m.row...), terms}, stringAttribute("reduction", "add"))
	})
}

// A norm is the sum over the columns of a size: the square, or the absolute value.
type norm struct {
	squared bool
	// slack is the error that a distance may have.
	slack float64
}

func (n norm) size(b *builder, x value) value {
	if n.squared {
		return b.op("Mul", x, x)
	}
	return b.op("Abs", x)
}

// largest returns the greatest length whose size can cancel out of a distance
// and leave no more rounding than the slack.
func (n norm) largest() float64 {
	size := n.slack / 0x1p-50
	if n.squared {
		return math.Sqrt(size)
	}
	return size
}

// distances returns the norm of each row of x less each of the given rows.
func (b *builder) distances(x value, width int, rows []data.Row, n norm) value {
	m := newMatrix(rows, width, n.largest())
	var terms []value
	if len(m.dense) > 0 {
		terms = append(terms, b.denseDistances(b.columns(x, width, m.dense), m, n))
	} else if len(m.values) == 0 {
		terms = append(terms, b.zeros(x, m.rows))
	}
	if len(m.others) > 0 {
		// This is the distance to a row of zeros, which each entry then corrects.
		terms = append(terms, b.rowSums(n.size(b, b.columns(x, width, m.others))))
	}
	if len(m.values) > 0 {
		terms = append(terms, b.overEntries(x, m, func(b *builder, x, a value) value {
			return b.op("Sub", n.size(b, b.op("Sub", x, a)), n.size(b, x))
		}))
	}
	return b.op("Relu", b.fold("Add", terms))
}

// denseDistances expands |x-a|^2 into a matrix product, about the atoms' mean,
// if they lie close enough to that. Otherwise it subtracts.
func (b *builder) denseDistances(x value, m *matrix, n norm) value {
	means, norms, factors := make([]float64, len(m.dense)), make([]float64, m.rows), make([]float64, len(m.block))
	for at, v := range m.block {
		means[at/m.rows] += v / float64(m.rows)
	}
	expand := n.squared
	for at, v := range m.block {
		v -= means[at/m.rows]
		factors[at] = -2 * v
		norms[at%m.rows] += v * v
		expand = expand && norms[at%m.rows] <= n.largest()*n.largest()
	}
	if expand {
		x = b.minus(x, means...)
		return b.op("Add", b.plus(b.op("MatMul", x, b.floats(factors, len(m.dense), m.rows)), norms...), b.rowSums(n.size(b, x)))
	}
	return b.eachRow(x, m.rows, func(b *builder, row value) value {
		differences := b.op("Sub", b.floats(m.block, len(m.dense), m.rows), b.op("Unsqueeze", row, b.ints(1)))
		return b.node("", "ReduceSum", []value{n.size(b, differences), b.ints(0)}, intAttribute("keepdims", 0))
	})
}
