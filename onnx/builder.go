package onnx

import (
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/internal/seq"
)

// A value is the name of a tensor in a graph.
type value string

// A builder writes a graph, or the body of a loop in one. Unless a comment says
// otherwise, its values are float64 matrices with a row for each input row.
type builder struct {
	graph message
	*shared
}

// shared is what a graph has in common with the bodies of its loops.
type shared struct {
	names  map[value]bool
	usesML bool
}

// name returns a name that is not in use, as close to the wanted one as can be.
func (b *builder) name(wanted string) value {
	name := value(wanted)
	for b.names[name] || name == "" {
		name += "_"
	}
	b.names[name] = true
	return name
}

func (b *builder) fresh(kind string) value { return b.name(kind + "_" + strconv.Itoa(len(b.names))) }

func (b *builder) node(domain, operator string, inputs []value, attributes ...attribute) value {
	result := b.fresh(operator)
	b.graph = b.graph.bytes(nodeField, nodeProto(domain, operator, inputs, []value{result}, attributes))
	return result
}

// op applies one of the standard operators.
func (b *builder) op(operator string, inputs ...value) value { return b.node("", operator, inputs) }

// along applies an operator that has an axis.
func (b *builder) along(axis int, operator string, inputs ...value) value {
	return b.node("", operator, inputs, intAttribute("axis", axis))
}

func (b *builder) constant(elementType string, shape []int, fill func(message) message) value {
	name := b.fresh("constant")
	b.graph = b.graph.bytes(initializerField, fill(tensorProto(name, elementType, shape)))
	return name
}

func (b *builder) floats(elements []float64, shape ...int) value {
	return b.constant(float64Type, shape, func(m message) message { return rawData(m, elements) })
}

func (b *builder) scalar(x float64) value { return b.floats([]float64{x}) }

func (b *builder) vector(x []float64) value { return b.floats(x, len(x)) }

// ints returns a vector of int64.
func (b *builder) ints(elements ...int) value {
	return b.constant(int64Type, []int{len(elements)}, func(m message) message { return rawData(m, elements) })
}

// strings returns a vector of strings.
func (b *builder) strings(elements []string) value {
	return b.constant(stringType, []int{len(elements)}, func(m message) message { return texts(m, 6, elements...) })
}

// unless applies an operator to x and a number for each column, or one for all,
// unless they are all the number that changes nothing.
func (b *builder) unless(neutral float64, operator string, x value, operands ...float64) value {
	if !slices.ContainsFunc(operands, func(v float64) bool { return v != neutral }) {
		return x
	}
	return b.op(operator, x, b.vector(operands))
}

func (b *builder) plus(x value, terms ...float64) value    { return b.unless(0, "Add", x, terms...) }
func (b *builder) minus(x value, terms ...float64) value   { return b.unless(0, "Sub", x, terms...) }
func (b *builder) times(x value, factors ...float64) value { return b.unless(1, "Mul", x, factors...) }

// fold joins values by an operator of two.
func (b *builder) fold(operator string, values []value) value {
	result := values[0]
	for _, v := range values[1:] {
		result = b.op(operator, result, v)
	}
	return result
}

func (b *builder) cast(x value, elementType string) value {
	return b.node("", "Cast", []value{x}, intAttribute("to", typeNumbers[elementType]))
}

// indicator is 1 where a comparison holds, and 0 elsewhere.
func (b *builder) indicator(comparison string, x, y value) value {
	return b.cast(b.op(comparison, x, y), float64Type)
}

// columns picks from the columns of x, of which there are width.
func (b *builder) columns(x value, width int, picked []int) value {
	if slices.Equal(picked, seq.Range(0, min(width, len(picked)+1))) {
		return x
	}
	return b.along(1, "Gather", x, b.ints(picked...))
}

// rowSums returns a single column.
func (b *builder) rowSums(x value) value { return b.op("ReduceSum", x, b.ints(1)) }

// flat turns a single column into a vector.
func (b *builder) flat(x value) value { return b.op("Squeeze", x, b.ints(1)) }

// zeros has as many rows as x.
func (b *builder) zeros(x value, columns int) value {
	rows := b.node("", "Shape", []value{x}, intAttribute("end", 1))
	return b.op("Expand", b.scalar(0), b.along(0, "Concat", rows, b.ints(columns)))
}
