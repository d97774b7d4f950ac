package onnx

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in onnx.proto. Each name is that of the message, then of the field.
const (
	modelIRVersion    = 1
	modelProducerName = 2
	modelGraph        = 7
	modelOpsetImport  = 8
	modelMetadata     = 14

	opsetDomain  = 1
	opsetVersion = 2

	entryKey   = 1
	entryValue = 2

	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12

	nodeInput     = 1
	nodeOutput    = 2
	nodeOperator  = 4
	nodeAttribute = 5
	nodeDomain    = 7

	attributeName    = 1
	attributeInt     = 3
	attributeString  = 4
	attributeGraph   = 6
	attributeInts    = 8
	attributeStrings = 9
	attributeType    = 20

	tensorDims       = 1
	tensorDataType   = 2
	tensorStringData = 6
	tensorName       = 8
	tensorRawData    = 9

	valueInfoName     = 1
	valueInfoType     = 2
	typeTensorType    = 1
	tensorTypeElement = 1
	tensorTypeShape   = 2
	shapeDimension    = 1
	dimensionValue    = 1
	dimensionParam    = 2
)

// The values of an attribute's type.
const (
	holdsInt     = 2
	holdsString  = 3
	holdsGraph   = 5
	holdsInts    = 7
	holdsStrings = 8
)

// The types of a tensor's elements.
const (
	int64Type   = "int64"
	stringType  = "string"
	boolType    = "bool"
	float64Type = "float64"
)

var typeNumbers = map[string]int{int64Type: 7, stringType: 8, boolType: 9, float64Type: 11}

// Operator set 16 is the first in which a scatter can add. It goes with IR version 8.
const (
	irVersion = 8
	opset     = 16
	mlDomain  = "ai.onnx.ml"
	mlOpset   = 2
)

// A message is an encoded protocol buffer. Its methods append a field, once for each value.
type message []byte

func (m message) ints(field protowire.Number, values ...int) message {
	for _, n := range values {
		m = protowire.AppendTag(m, field, protowire.VarintType)
		m = protowire.AppendVarint(m, uint64(n))
	}
	return m
}

func (m message) strings(field protowire.Number, values ...string) message {
	for _, s := range values {
		m = protowire.AppendTag(m, field, protowire.BytesType)
		m = protowire.AppendString(m, s)
	}
	return m
}

func (m message) bytes(field protowire.Number, b []byte) message {
	m = protowire.AppendTag(m, field, protowire.BytesType)
	return protowire.AppendBytes(m, b)
}

// tensorProto starts a TensorProto, which needs its elements yet.
func tensorProto(name value, elementType string, shape []int) message {
	return message{}.
		ints(tensorDims, shape...).
		ints(tensorDataType, typeNumbers[elementType]).
		strings(tensorName, string(name))
}

// rawFloats returns the raw data of a tensor of float64.
func rawFloats(elements []float64) []byte {
	raw := make([]byte, 0, 8*len(elements))
	for _, x := range elements {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	return raw
}

// rawInts returns the raw data of a tensor of int64.
func rawInts(elements []int) []byte {
	raw := make([]byte, 0, 8*len(elements))
	for _, n := range elements {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(n))
	}
	return raw
}

// A dimension is one of a TensorShapeProto.
type dimension message

var unknown dimension

func fixed(n int) dimension { return dimension(message{}.ints(dimensionValue, n)) }

func named(name string) dimension { return dimension(message{}.strings(dimensionParam, name)) }

// valueInfoProto declares a tensor.
func valueInfoProto(name value, elementType string, shape ...dimension) message {
	var dimensions message
	for _, d := range shape {
		dimensions = dimensions.bytes(shapeDimension, d)
	}
	tensorType := message{}.ints(tensorTypeElement, typeNumbers[elementType]).bytes(tensorTypeShape, dimensions)
	valueType := message{}.bytes(typeTensorType, tensorType)
	return message{}.strings(valueInfoName, string(name)).bytes(valueInfoType, valueType)
}

func (t Tensor) proto() message {
	shape := []dimension{named("rows")}
	if t.Columns > 0 {
		shape = append(shape, fixed(t.Columns))
	}
	return valueInfoProto(value(t.Name), t.Type, shape...)
}

// An attribute is an AttributeProto.
type attribute message

// attributeProto starts an attribute, which needs its value yet.
func attributeProto(name string, holds int) message {
	return message{}.strings(attributeName, name).ints(attributeType, holds)
}

func intAttribute(name string, n int) attribute {
	return attribute(attributeProto(name, holdsInt).ints(attributeInt, n))
}

func stringAttribute(name, s string) attribute {
	return attribute(attributeProto(name, holdsString).strings(attributeString, s))
}

func graphAttribute(name string, graph message) attribute {
	return attribute(attributeProto(name, holdsGraph).bytes(attributeGraph, graph))
}

func intsAttribute(name string, values ...int) attribute {
	return attribute(attributeProto(name, holdsInts).ints(attributeInts, values...))
}

func stringsAttribute(name string, values []string) attribute {
	return attribute(attributeProto(name, holdsStrings).strings(attributeStrings, values...))
}

func nodeProto(domain, operator string, inputs []value, output value, attributes ...attribute) message {
	var m message
	for _, input := range inputs {
		m = m.strings(nodeInput, string(input))
	}
	m = m.strings(nodeOutput, string(output)).strings(nodeOperator, operator)
	for _, a := range attributes {
		m = m.bytes(nodeAttribute, a)
	}
	return m.strings(nodeDomain, domain)
}

func opsetProto(domain string, version int) message {
	return message{}.strings(opsetDomain, domain).ints(opsetVersion, version)
}

func entryProto(key, text string) message {
	return message{}.strings(entryKey, key).strings(entryValue, text)
}

// modelHead returns a ModelProto up to the bytes of its graph.
func modelHead(graphBytes int, usesML bool, metadata []message) message {
	m := message{}.
		ints(modelIRVersion, irVersion).
		strings(modelProducerName, producer).
		bytes(modelOpsetImport, opsetProto("", opset))
	if usesML {
		m = m.bytes(modelOpsetImport, opsetProto(mlDomain, mlOpset))
	}
	for _, entry := range metadata {
		m = m.bytes(modelMetadata, entry)
	}
	m = protowire.AppendTag(m, modelGraph, protowire.BytesType)
	return protowire.AppendVarint(m, uint64(graphBytes))
}
