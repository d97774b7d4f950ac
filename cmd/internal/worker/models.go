package worker

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/model"
)

// A modelKey is the client's name for a model. Zero names none.
type modelKey int64

// A keptModel is what a worker holds under a key.
type keptModel struct {
	made *model.Model
	// targets has a kernel ridge's coefficients for each of its targets, as a model has only one.
	targets [][]float64
}

// footprint estimates the bytes that the model takes once it has predicted. It is above 0.
func (k keptModel) footprint() int64 {
	const (
		fixedBytes  = 4 << 10
		weightBytes = 8 + 4 // with its atom's index
		copies      = 2     // the model's, and its evaluator's
	)
	var bytes int64
	parts := k.made.Parts()
	for _, e := range parts.Expansions() {
		bytes += rows.Bytes(e.Atoms)
		for _, output := range e.Outputs {
			bytes += weightBytes * int64(len(output.Weights))
		}
	}
	bytes *= copies
	for _, coefficients := range k.targets {
		bytes += 8 * int64(len(coefficients))
	}
	return fixedBytes + bytes
}

type loadRequest struct {
	File array[byte] `json:"file"`
}

// loadModel makes the model of a file's bytes.
func loadModel(_ context.Context, c *call, r loadRequest) (_ struct{}, err error) {
	c.made, err = model.Load(r.File.values)
	return struct{}{}, err
}
