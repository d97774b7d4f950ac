package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// FeatureScalers returns the scaler that gave each of e's features, or nil if none is scaled.
func FeatureScalers(e *data.Encoding) []data.Scaler { return (*encode.Encoding)(e).FeatureScalers() }
