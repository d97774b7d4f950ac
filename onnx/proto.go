package onnx

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is an encoded protocol buffer. The field numbers are those of onnx.proto.
type message []byte

func (m message) integer(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) bytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

// texts appends a field once for each text.
func texts[T ~string](m message, field protowire.Number, values ...T) message {
	for _, v := range values {
		m = m.bytes(field, []byte(v))
	}
	return m
}

func (m message) integers(field protowire.Number, values []int) message {
	for _, n := range values {
		m = m.integer(field, n)
	}
	return m
}

// The types of a tensor's elements.
const (
	int64Type   = "int64"
	stringType  = "string"
	boolType    = "bool"
	float64Type = "float64"
)

var typeNumbers = map[string]int{int64Type: 7, stringType: 8, boolType: 9, float64Type: 11}

// tensorProto starts a TensorProto, which needs its elements yet.
func tensorProto(name value, elementType string, shape []int) message {
	return texts(message{}.integers(1, shape).integer(2, typeNumbers[elementType]), 8, name)
}

// rawData appends a TensorProto's numbers.
func rawData[T int | float64](m message, elements []T) message {
	raw := make([]byte, 0, 8*len(elements))
	for _, v := range elements {
		bits := uint64(int64(v))
		if x, isFloat := any(v).(float64); isFloat {
			bits = math.Float64bits(x)
		}
		raw = binary.LittleEndian.AppendUint64(raw, bits)
	}
	return m.bytes(9, raw)
}

// A dimension is one of a TensorShapeProto.
type dimension message

var unknown dimension

func fixed(n int) dimension { return dimension(message{}.integer(1, n)) }

// valueInfoProto declares a tensor.
func valueInfoProto(name value, elementType string, shape ...dimension) message {
	var dimensions message
	for _, d := range shape {
		dimensions = dimensions.bytes(1, d)
	}
	tensor := message{}.integer(1, typeNumbers[elementType]).bytes(2, dimensions)
	return texts(nil, 1, name).bytes(2, message{}.bytes(1, tensor))
}

func (t Tensor) proto() message {
	shape := []dimension{dimension(texts(nil, 2, "rows"))}
	if t.Columns > 0 {
		shape = append(shape, fixed(t.Columns))
	}
	return valueInfoProto(value(t.Name), t.Type, shape...)
}

// An attribute is an AttributeProto: a name, a type in field 20, and a value.
type attribute message

func intAttribute(name string, n int) attribute {
	return attribute(texts(nil, 1, name).integer(20, 2).integer(3, n))
}

func stringAttribute(name, s string) attribute {
	return attribute(texts(texts(nil, 1, name).integer(20, 3), 4, s))
}

func graphAttribute(name string, graph message) attribute {
	return attribute(texts(nil, 1, name).integer(20, 5).bytes(6, graph))
}

func intsAttribute(name string, values ...int) attribute {
	return attribute(texts(nil, 1, name).integer(20, 7).integers(8, values))
}

func stringsAttribute(name string, values []string) attribute {
	return attribute(texts(texts(nil, 1, name).integer(20, 8), 9, values...))
}

// The fields of a GraphProto.
const (
	nodeField        = 1
	nameField        = 2
	initializerField = 5
	inputField       = 11
	outputField      = 12
)

func nodeProto(domain, operator string, inputs, outputs []value, attributes []attribute) message {
	m := texts(texts(texts(nil, 1, inputs...), 2, outputs...), 4, operator)
	for _, a := range attributes {
		m = m.bytes(5, a)
	}
	return texts(m, 7, domain)
}

// Operator set 16 is the first in which a scatter can add. It goes with IR version 8.
const (
	irVersion = 8
	opset     = 16
	mlDomain  = "ai.onnx.ml"
	mlOpset   = 2
)

// modelHead returns a ModelProto up to the bytes of its graph.
func modelHead(graphBytes int, usesML bool, metadata [][2]string) message {
	m := texts(message{}.integer(1, irVersion), 2, "kernwright").bytes(8, texts(nil, 1, "").integer(2, opset))
	if usesML {
		m = m.bytes(8, texts(nil, 1, mlDomain).integer(2, mlOpset))
	}
	for _, entry := range metadata {
		m = m.bytes(14, texts(texts(nil, 1, entry[0]), 2, entry[1]))
	}
	return protowire.AppendVarint(protowire.AppendTag(m, 7, protowire.BytesType), uint64(graphBytes))
}
