package onnx

// eachRow stacks the vectors, of the given length, that body makes of the rows of
// x. It serves work whose intermediate values would be too large for all the rows at once.
func (b *builder) eachRow(x value, length int, body func(b *builder, row value) value) value {
	inner := b.loopBody()
	row := inner.argument(float64Type, unknown)
	inner.result(body(inner, row), float64Type, fixed(length))
	return b.scan(inner, x)
}

// overRows passes a state through body once for each row of x, and returns the last.
func (b *builder) overRows(x, initial value, body func(b *builder, state, row value) value) value {
	inner := b.loopBody()
	state := inner.argument(float64Type, unknown, unknown)
	row := inner.argument(float64Type, unknown)
	inner.result(body(inner, state, row), float64Type, unknown, unknown)
	return b.scan(inner, initial, x)
}

func (b *builder) scan(body *builder, inputs ...value) value {
	return b.node("Scan", inputs, graphAttribute("body", body.graph), intAttribute("num_scan_inputs", 1))
}

// repeat passes a state through body at most so many times, while that returns a true scalar.
func (b *builder) repeat(times int, initial value, body func(b *builder, state value) (again, next value)) value {
	inner := b.loopBody()
	inner.argument(int64Type) // the round
	inner.argument(boolType)  // the last round's answer
	state := inner.argument(float64Type, unknown, unknown)
	again, next := body(inner, state)
	inner.result(again, boolType)
	inner.result(next, float64Type, unknown, unknown)

	most := b.constant(int64Type, nil, rawInts([]int{times}))
	start := b.cast(b.scalar(1), boolType)
	return b.node("Loop", []value{most, start, initial}, graphAttribute("body", inner.graph))
}

// loopBody starts the body of a loop, which can read b's values.
func (b *builder) loopBody() *builder {
	name := b.numbered("body")
	return &builder{graph: message{}.strings(graphName, string(name)), file: b.file}
}

// argument declares an input of a loop's body.
func (b *builder) argument(elementType string, shape ...dimension) value {
	name := b.numbered("argument")
	b.graph = b.graph.bytes(graphInput, valueInfoProto(name, elementType, shape...))
	return name
}

// result makes v an output of a loop's body.
func (b *builder) result(v value, elementType string, shape ...dimension) {
	b.graph = b.graph.bytes(graphOutput, valueInfoProto(v, elementType, shape...))
}
