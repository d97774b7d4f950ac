package model

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/predict"
)

// A Predictor predicts one raw row at a time, for one goroutine at a time. It
// starts no goroutine and does not allocate, except to grow its buffers: for a sparse
// row with more entries than any before, or for the first row with values in between
// those of a model trained on whole numbers, such as pixels. A prediction's slices
// are valid until the next call.
type Predictor struct {
	inputs  []data.Input
	cells   []data.Value
	encoder *data.Encoder
	single  *predict.Single
}

// NewPredictor returns a predictor with buffers of its own.
func (m *Model) NewPredictor() *Predictor {
	inputs := m.parts.Encoding.Inputs()
	return &Predictor{
		inputs:  inputs,
		cells:   make([]data.Value, len(inputs)),
		encoder: m.parts.Encoding.NewEncoder(),
		single:  predict.Of(m).NewSingle(),
	}
}

// Predict takes a row of numbers by position: the training data's columns in
// order, less the target and weights.
func (p *Predictor) Predict(row []float64) (Prediction, error) {
	return p.finish(p.encoder.EncodeNumbers(data.Row{Values: row}))
}

// PredictSparse takes the nonzero entries of a row, for a model that was not
// trained on a table. Positions count from 0 and must rise.
func (p *Predictor) PredictSparse(positions []int32, values []float64) (Prediction, error) {
	if positions == nil {
		positions = []int32{}
	}
	return p.finish(p.encoder.EncodeNumbers(data.Row{Index: positions, Values: values}))
}

// PredictValues is Predict for a row that may have text and missing cells.
func (p *Predictor) PredictValues(row []data.Value) (Prediction, error) {
	return p.finish(p.encoder.Encode(row))
}

// PredictNamed takes a row by the names of its columns. Each column that the
// model uses must be there, if only as the zero Value. Others are passed over.
func (p *Predictor) PredictNamed(row map[string]data.Value) (Prediction, error) {
	if p.inputs == nil {
		return Prediction{}, diag.Errorf("the training data had no column names").Advise("predict by position")
	}
	for j, input := range p.inputs {
		cell, given := row[input.Name]
		if input.Used() && !given {
			return Prediction{}, diag.Errorf("the row has no column %q", input.Name)
		}
		p.cells[j] = cell
	}
	return p.PredictValues(p.cells)
}

// Unknown names the columns whose cells in the last row were missing, or held a value
// that training never saw. The row was answered without them, so a service should
// watch how often a column is named. The slice is valid until the next row.
func (p *Predictor) Unknown() []string { return p.encoder.Unknown() }

// finish predicts an encoded row, unless that failed.
func (p *Predictor) finish(row data.Row, encodeError error) (Prediction, error) {
	if encodeError != nil {
		return Prediction{}, encodeError
	}
	return p.single.Predict(row)
}
