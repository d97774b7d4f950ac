package data

import "github.com/kernwright/kernwright/internal/data/encode"

// A Scale is a way to bring columns to comparable sizes. Its String, MarshalText
// and UnmarshalText methods use the words auto, none, minmax and standard.
type Scale = encode.Scale

const (
	// AutoScale standardises, but leaves out of the mean and the variance any few
	// cells that lie far beyond the rest, and clips those. It gives a column with
	// missing cells an indicator of them. It divides the bytes of images by 255, and
	// leaves sparse and LIBSVM features alone if they already share a range.
	AutoScale Scale = encode.AutoScale
	// NoScale changes nothing.
	NoScale Scale = encode.NoScale
	// MinMax maps each column's range to [-1, 1].
	MinMax Scale = encode.MinMax
	// Standard gives each column mean 0 and variance 1.
	Standard Scale = encode.Standard
)

// A Scaler maps x to (x - Center) / Spread, and clips that to ±Limit unless Limit is 0. It has:
//
//	Center, Spread, Limit float64
//	Apply(x float64) float64   // scales x
//	Invert(z float64) float64  // the x that Apply maps to z
type Scaler = encode.Scaler

// FitScaler returns the scaler that a column of these values gets, such as a
// regression's target.
func FitScaler(values []float64, scale Scale) (Scaler, error) {
	return encode.FitScaler(values, nil, scale)
}
