package onnx

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/model"
)

// project returns the points of the encoded rows x, which are the rows themselves if p is nil.
func (b *builder) project(x value, p *model.Projection) value {
	if p == nil {
		return x
	}
	inputs, coordinates := p.Map.Dims()
	features := inputs - len(p.Ramps) - len(p.Waves)
	parts := []value{x}
	if len(p.Ramps) > 0 {
		t := b.arguments(x, features, p.Ramps)
		parts = append(parts, b.op("Min", b.op("Max", t, b.scalar(0)), b.scalar(1)))
	}
	if len(p.Waves) > 0 {
		t := b.arguments(x, features, p.Waves)
		parts = append(parts, b.op("Sin", b.plus(t, math.Pi/2))) // older runtimes have no Cos in float64
	}

	transposed := make([]data.Row, coordinates)
	for input := range inputs {
		for coordinate, pull := range p.Map.Row(input).All() {
			rows.Push(&transposed[coordinate], input, pull)
		}
	}
	return b.product(b.sideBySide(parts...), inputs, transposed)
}

// arguments returns slope x[feature] + offset for each unit.
func (b *builder) arguments(x value, features int, units []model.Unit) value {
	var chosen []int
	var slopes, offsets []float64
	for _, u := range units {
		chosen = append(chosen, u.Feature)
		slopes = append(slopes, u.Slope)
		offsets = append(offsets, u.Offset)
	}
	return b.plus(b.times(b.columns(x, features, chosen), slopes...), offsets...)
}
