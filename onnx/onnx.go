// Package onnx exports a model as an ONNX graph, with its encoding, scaling,
// layers and vote inside. The graph computes in float64 with standard operators.
package onnx

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/kernwright/kernwright/model"
)

// A Graph is a model in ONNX's form.
//
// For data that hold only numbers it has one input, with the training data's
// columns in order, less the target and weights. For other tables it has an input
// for each column that the model uses. Its first output is the prediction.
type Graph struct {
	Inputs, Outputs []Tensor

	head, body message
}

// A Tensor is an input or an output of a graph.
type Tensor struct {
	Name string `json:"name"`
	// Type is float64, int64 or string.
	Type string `json:"type"`
	// Columns gives the shape [rows, Columns], or [rows] if it is 0.
	Columns int `json:"columns"`
}

// Export returns the graph that predicts as m does.
func Export(m *model.Model) (*Graph, error) {
	if m == nil {
		return nil, errors.New("there is no model to export")
	}
	p := m.Parts()
	x := &exporter{builder: &builder{shared: &shared{names: map[value]bool{}}}}
	for _, output := range []string{prediction, decision, scores, probabilities} {
		x.name(output) // so that no input takes it
	}
	features, err := x.features(p.Encoding)
	if err != nil {
		return nil, err
	}
	x.answers(features, &p)

	x.body = texts(x.graph, nameField, "kernwright")
	x.head = modelHead(len(x.body), x.usesML, x.metadata)
	if size := int64(len(x.head)) + int64(len(x.body)); size > math.MaxInt32 {
		return nil, fmt.Errorf("the graph takes %d bytes, and an ONNX file holds 2 GiB; compress the model first", size)
	}
	return &x.Graph, nil
}

// Write writes the .onnx file. The same model gives the same bytes.
func (g *Graph) Write(w io.Writer) error {
	if _, err := w.Write(g.head); err != nil {
		return err
	}
	_, err := w.Write(g.body)
	return err
}

// An exporter builds the outermost graph.
type exporter struct {
	*builder
	Graph
	metadata [][2]string
}

func (x *exporter) input(name, elementType string, columns int) value {
	t := Tensor{string(x.name(name)), elementType, columns}
	x.Inputs, x.graph = append(x.Inputs, t), x.graph.bytes(inputField, t.proto())
	return value(t.Name)
}

func (x *exporter) output(t Tensor, v value) {
	x.graph = x.graph.bytes(nodeField, nodeProto("", "Identity", []value{v}, []value{value(t.Name)}, nil))
	x.Outputs, x.graph = append(x.Outputs, t), x.graph.bytes(outputField, t.proto())
}

// describe puts a list in the file's metadata, as JSON.
func (x *exporter) describe(key string, list []string) {
	text, _ := json.Marshal(list) // strings cannot fail
	x.metadata = append(x.metadata, [2]string{key, string(text)})
}
