package onnx

import (
	"encoding/json"
	"strconv"
)

// A value is the name of a tensor in a graph.
type value string

// A builder writes a graph, or the body of a loop in one. Unless a comment says
// otherwise, its values are float64 matrices with a row for each input row.
type builder struct {
	graph message
	file  *fileState
}

// A fileState is what the outermost graph shares with the bodies of its loops.
type fileState struct {
	names           map[value]bool
	inputs, outputs []Tensor
	metadata        []message
	usesML          bool
}

func newBuilder() *builder { return &builder{file: &fileState{names: map[value]bool{}}} }

// name returns a name that is not in use, as close to the wanted one as can be.
func (b *builder) name(wanted string) value {
	name := value(wanted)
	for b.file.names[name] || name == "" {
		name += "_"
	}
	b.file.names[name] = true
	return name
}

// numbered returns a new name for a value of some kind.
func (b *builder) numbered(kind string) value {
	return b.name(kind + "_" + strconv.Itoa(len(b.file.names)))
}

// input declares an input of the outermost graph.
func (b *builder) input(name, elementType string, columns int) value {
	t := Tensor{Name: string(b.name(name)), Type: elementType, Columns: columns}
	b.file.inputs = append(b.file.inputs, t)
	b.graph = b.graph.bytes(graphInput, t.proto())
	return value(t.Name)
}

// output makes v an output of the outermost graph.
func (b *builder) output(name, elementType string, columns int, v value) {
	t := Tensor{Name: name, Type: elementType, Columns: columns}
	b.file.outputs = append(b.file.outputs, t)
	b.graph = b.graph.bytes(graphNode, nodeProto("", "Identity", []value{v}, value(name)))
	b.graph = b.graph.bytes(graphOutput, t.proto())
}

// describe puts a list in the file's metadata, as JSON.
func (b *builder) describe(key string, list []string) {
	text, _ := json.Marshal(list) // strings cannot fail
	b.file.metadata = append(b.file.metadata, entryProto(key, string(text)))
}

func (b *builder) nodeIn(domain, operator string, inputs []value, attributes ...attribute) value {
	result := b.numbered(operator)
	b.graph = b.graph.bytes(graphNode, nodeProto(domain, operator, inputs, result, attributes...))
	return result
}

// node applies one of the standard operators.
func (b *builder) node(operator string, inputs []value, attributes ...attribute) value {
	return b.nodeIn("", operator, inputs, attributes...)
}

// op is node for an operator without attributes.
func (b *builder) op(operator string, inputs ...value) value { return b.node(operator, inputs) }

// constant adds a tensor of numbers, from its raw data.
func (b *builder) constant(elementType string, shape []int, raw []byte) value {
	name := b.numbered("constant")
	b.graph = b.graph.bytes(graphInitializer, tensorProto(name, elementType, shape).bytes(tensorRawData, raw))
	return name
}

func (b *builder) floats(elements []float64, shape ...int) value {
	return b.constant(float64Type, shape, rawFloats(elements))
}

func (b *builder) scalar(x float64) value { return b.floats([]float64{x}) }

func (b *builder) vector(x []float64) value { return b.floats(x, len(x)) }

// ints returns a vector of int64.
func (b *builder) ints(elements ...int) value {
	return b.constant(int64Type, []int{len(elements)}, rawInts(elements))
}

// strings returns a vector of strings.
func (b *builder) strings(elements []string) value {
	name := b.numbered("constant")
	tensor := tensorProto(name, stringType, []int{len(elements)}).strings(tensorStringData, elements...)
	b.graph = b.graph.bytes(graphInitializer, tensor)
	return name
}
