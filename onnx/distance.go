package onnx

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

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
	const rounding = 0x1p-50 // relative, of a few operations
	size := n.slack / rounding
	if n.squared {
		return math.Sqrt(size)
	}
	return size
}

// distances returns the norm of each row of x less each atom.
func (b *builder) distances(x value, atoms *data.Matrix, n norm) value {
	_, width := atoms.Dims()
	m := newMatrix(rows.Views(atoms), width, n.largest())
	var terms []value
	if len(m.dense) > 0 {
		terms = append(terms, b.denseDistances(b.columns(x, width, m.dense), m, n))
	} else if len(m.values) == 0 {
		terms = append(terms, b.zeros(x, m.rows)) // for the shape
	}
	if len(m.others) > 0 {
		// This is the distance to a row of zeros, which each entry then corrects.
		terms = append(terms, b.rowSums(n.size(b, b.columns(x, width, m.others))))
	}
	if len(m.values) > 0 {
		correction := func(b *builder, x, a value) value {
			toEntry := n.size(b, b.op("Sub", x, a))
			return b.op("Sub", toEntry, n.size(b, x))
		}
		terms = append(terms, b.overEntries(x, m, correction))
	}
	return b.op("Relu", b.fold("Add", terms...)) // rounding may have left it below 0
}

// denseDistances expands |x-a|^2 = |a|^2 - 2 x.a + |x|^2 into a matrix product, about the
// atoms' mean, if they lie close enough to that. Otherwise it subtracts.
func (b *builder) denseDistances(x value, m *matrix, n norm) value {
	means := make([]float64, len(m.dense))
	for at, v := range m.block {
		means[at/m.rows] += v / float64(m.rows)
	}
	factors := make([]float64, len(m.block))
	squares := make([]float64, m.rows)
	for at, v := range m.block {
		centred := v - means[at/m.rows]
		factors[at] = -2 * centred
		squares[at%m.rows] += centred * centred
	}
	if n.squared && slices.Max(squares) <= n.largest()*n.largest() {
		x = b.minus(x, means...)
		products := b.matrixProduct(x, b.floats(factors, len(m.dense), m.rows))
		return b.op("Add", b.plus(products, squares...), b.rowSums(n.size(b, x)))
	}
	return b.eachRow(x, m.rows, func(b *builder, row value) value {
		atoms := b.floats(m.block, len(m.dense), m.rows)
		differences := b.op("Sub", atoms, b.unsqueeze(1, row))
		return b.sumOut(0, n.size(b, differences))
	})
}
