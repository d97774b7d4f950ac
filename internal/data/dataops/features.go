package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/encode"
	"github.com/kernwright/kernwright/internal/engine/par"
)

// ApplyOn is [data.Encoding.Apply] on a pool's threads.
func ApplyOn(pool *par.Pool, e *data.Encoding, d *data.Dataset) (*data.Matrix, diag.Notes, error) {
	return (*encode.Encoding)(e).ApplyOn(pool, inner(d))
}

// FeatureScalers returns the scaler that gave each of e's features, or nil if none is scaled.
func FeatureScalers(e *data.Encoding) []data.Scaler { return (*encode.Encoding)(e).FeatureScalers() }
