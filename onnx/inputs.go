package onnx

import (
	"cmp"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
)

// maxWidth bounds the columns of the input, which is dense.
const maxWidth = 1 << 24

// features declares the graph's inputs, and encodes them as e does.
func (b *builder) features(e *data.Encoding) (value, error) {
	layout, isArray := dataops.Layout(e)
	if !isArray {
		return b.table(e), nil
	}
	if layout.Width > maxWidth {
		return "", diag.Errorf("an ONNX input is dense, and this one would have %d columns", layout.Width).
			Advise("renumber the features").
			Advise("export with %v", diag.ExportLIBSVM).
			Advise("use the Go library")
	}
	x := b.input("input", float64Type, layout.Width)
	if len(layout.Scalers) == 0 {
		return x, nil
	}
	scalers := make([]data.Scaler, layout.Width)
	for j := range scalers {
		s, used := layout.Scaler(j)
		if !used {
			s.Spread = math.Inf(1) // which makes the feature 0
		}
		scalers[j] = s
	}
	return b.scale(x, scalers), nil
}

func (b *builder) scale(x value, scalers []data.Scaler) value {
	var centers, spreads, lows, highs []float64
	for _, s := range scalers {
		centers = append(centers, s.Center)
		spreads = append(spreads, s.Spread)
		limit := cmp.Or(s.Limit, math.Inf(1))
		lows = append(lows, -limit)
		highs = append(highs, limit)
	}
	z := b.over(b.minus(x, centers...), spreads...)
	z = b.unlessNeutral(math.Inf(-1), "Max", z, lows)
	return b.unlessNeutral(math.Inf(1), "Min", z, highs)
}
