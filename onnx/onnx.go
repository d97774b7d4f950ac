// Package onnx exports a model as an ONNX graph, with its encoding, scaling,
// layers and vote inside. The graph computes in float64 with standard operators.
package onnx

import (
	"io"
	"math"

	"github.com/kernwright/kernwright/diag"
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

// producer names the graph, and the program that wrote it.
const producer = "kernwright"

// Export returns the graph that predicts as m does.
func Export(m *model.Model) (*Graph, error) {
	if m == nil {
		return nil, diag.Errorf("there is no model to export")
	}
	b := newBuilder()
	for _, output := range []string{predictionOutput, decisionOutput, scoresOutput, probabilitiesOutput} {
		b.name(output) // so that no input takes it
	}
	features, err := b.features(m.Parts().Encoding)
	if err != nil {
		return nil, err
	}
	b.answers(features, m)

	g := &Graph{Inputs: b.file.inputs, Outputs: b.file.outputs}
	g.body = b.graph.strings(graphName, producer)
	g.head = modelHead(len(g.body), b.file.usesML, b.file.metadata)
	if size := int64(len(g.head)) + int64(len(g.body)); size > math.MaxInt32 {
		return nil, diag.Errorf("the graph takes %d bytes, and an ONNX file holds 2 GiB", size).
			Advise("compress the model first")
	}
	return g, nil
}

// Write writes the .onnx file. The same model gives the same bytes.
func (g *Graph) Write(w io.Writer) error {
	if _, err := w.Write(g.head); err != nil {
		return err
	}
	_, err := w.Write(g.body)
	return err
}
