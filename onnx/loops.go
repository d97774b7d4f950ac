package onnx

// eachRow stacks the vectors, of the given length, that body makes of the rows of
// x. It serves work whose intermediate values would be too large for all the rows at once.
func (b *builder) eachRow(x value, length int, body func(b *builder, row value) value) value {
	inner := b.inner()
	inner.result(body(inner, inner.argument(float64Type, unknown)), float64Type, fixed(length))
	return b.scan(inner, x)
}

// overRows passes a state through body once for each row of x, and returns the last.
func (b *builder) overRows(x, state value, body func(b *builder, state, row value) value) value {
	inner := b.inner()
	next := body(inner, inner.argument(float64Type, unknown, unknown), inner.argument(float64Type, unknown))
	inner.result(next, float64Type, unknown, unknown)
	return b.scan(inner, state, x)
}

func (b *builder) scan(body *builder, inputs ...value) value {
	return b.node("", "Scan", inputs, graphAttribute("body", body.graph), intAttribute("num_scan_inputs", 1))
}

// repeat passes a state through body at most so many times, while that returns a true scalar.
func (b *builder) repeat(times int, state value, body func(b *builder, state value) (again, next value)) value {
	inner := b.inner()
	inner.argument(int64Type) // the round
	inner.argument(boolType)  // the last round's answer
	again, next := body(inner, inner.argument(float64Type, unknown, unknown))
	inner.result(again, boolType)
	inner.result(next, float64Type, unknown, unknown)
	most := b.constant(int64Type, nil, func(m message) message { return rawData(m, []int{times}) })
	return b.node("", "Loop", []value{most, b.cast(b.scalar(1), boolType), state}, graphAttribute("body", inner.graph))
}

// inner starts the body of a loop, which can read b's values.
func (b *builder) inner() *builder { return &builder{texts(nil, nameField, b.fresh("body")), b.shared} }

func (b *builder) argument(elementType string, shape ...dimension) value {
	name := b.fresh("argument")
	b.graph = b.graph.bytes(inputField, valueInfoProto(name, elementType, shape...))
	return name
}

func (b *builder) result(v value, elementType string, shape ...dimension) {
	b.graph = b.graph.bytes(outputField, valueInfoProto(v, elementType, shape...))
}
