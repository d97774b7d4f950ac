package worker

import (
	"context"

	"github.com/kernwright/kernwright/internal/predict"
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
		numberBytes = 16 // in the model, and again in its evaluator
	)
	numbers := predict.Of(k.made).Size().Numbers
	for _, coefficients := range k.targets {
		numbers += len(coefficients)
	}
	return fixedBytes + numberBytes*int64(numbers)
}

type loadRequest struct {
	File array[byte] `json:"file"`
}

// loadModel makes the model of a file's bytes.
func loadModel(_ context.Context, c *call, r loadRequest) (_ struct{}, err error) {
	c.made, err = model.Load(r.File.values)
	return struct{}{}, err
}
