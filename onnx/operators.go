package onnx

import (
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
)

// dropAxes makes a reduction remove the axes that it runs over.
var dropAxes = intAttribute("keepdims", 0)

// along applies an operator that has an axis.
func (b *builder) along(axis int, operator string, inputs ...value) value {
	return b.node(operator, inputs, intAttribute("axis", axis))
}

// unlessNeutral applies an operator to x and a number for each column, or one for all,
// unless they are all the number that changes nothing.
func (b *builder) unlessNeutral(neutral float64, operator string, x value, operands []float64) value {
	if !slices.ContainsFunc(operands, func(v float64) bool { return v != neutral }) {
		return x
	}
	return b.op(operator, x, b.vector(operands))
}

func (b *builder) plus(x value, c ...float64) value  { return b.unlessNeutral(0, "Add", x, c) }
func (b *builder) minus(x value, c ...float64) value { return b.unlessNeutral(0, "Sub", x, c) }
func (b *builder) times(x value, c ...float64) value { return b.unlessNeutral(1, "Mul", x, c) }
func (b *builder) over(x value, c ...float64) value  { return b.unlessNeutral(1, "Div", x, c) }
func (b *builder) power(x value, c ...float64) value { return b.unlessNeutral(1, "Pow", x, c) }

// matrixProduct multiplies two matrices. It is not a MatMul, as ONNX Runtime would merge that with
// any scaling before or after it, and round the factor to float32.
func (b *builder) matrixProduct(x, y value) value { return b.op("Gemm", x, y) }

// fold joins values by an operator of two.
func (b *builder) fold(operator string, values ...value) value {
	result := values[0]
	for _, v := range values[1:] {
		result = b.op(operator, result, v)
	}
	return result
}

func (b *builder) cast(x value, elementType string) value {
	return b.node("Cast", []value{x}, intAttribute("to", typeNumbers[elementType]))
}

// indicator is 1 where a comparison holds, and 0 elsewhere.
func (b *builder) indicator(comparison string, x, y value) value {
	return b.cast(b.op(comparison, x, y), float64Type)
}

// columns picks from the columns of x, of which there are width.
func (b *builder) columns(x value, width int, picked []int) value {
	if len(picked) == width && slices.Equal(picked, seq.Range(0, width)) {
		return x
	}
	return b.along(1, "Gather", x, b.ints(picked...))
}

// sideBySide joins the columns of matrices.
func (b *builder) sideBySide(matrices ...value) value { return b.along(1, "Concat", matrices...) }

// rowSums returns a single column.
func (b *builder) rowSums(x value) value { return b.op("ReduceSum", x, b.ints(1)) }

// sumOut sums over an axis, and removes it.
func (b *builder) sumOut(axis int, x value) value {
	return b.node("ReduceSum", []value{x, b.ints(axis)}, dropAxes)
}

// squeeze removes an axis of length 1.
func (b *builder) squeeze(axis int, x value) value { return b.op("Squeeze", x, b.ints(axis)) }

// unsqueeze inserts an axis of length 1.
func (b *builder) unsqueeze(axis int, x value) value { return b.op("Unsqueeze", x, b.ints(axis)) }

// zeros has as many rows as x.
func (b *builder) zeros(x value, columns int) value {
	rows := b.node("Shape", []value{x}, intAttribute("end", 1))
	zero := b.scalar(0)
	shape := b.along(0, "Concat", rows, b.ints(columns))
	return b.op("Expand", zero, shape)
}
