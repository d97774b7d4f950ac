// Package projection applies the learned layer that lies between a model's encoding and a kernel.
package projection

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// A Projection maps an encoded row x to the point [x, ramps, waves] Map. Sums of
// ramps bend a feature's scale, and waves put a date on the circles of its cycles.
type Projection struct {
	Ramps, Waves []Unit
	// Map has a row for each feature, then each ramp and each wave, and a column for each coordinate.
	Map *rows.Matrix
}

// A Unit is a function of t = Slope x[Feature] + Offset. A ramp is t kept within [0, 1], and a wave is cos t.
type Unit struct {
	Feature       int
	Slope, Offset float64
}

// Ramp returns the ramp's value for its feature's.
func (u Unit) Ramp(x float64) float64 { return min(max(u.Slope*x+u.Offset, 0), 1) }

// Wave returns the wave's value for its feature's.
func (u Unit) Wave(x float64) float64 { return math.Cos(u.Slope*x + u.Offset) }

// Check says why p is not a projection of so many features.
func Check(p *Projection, features int) error {
	isBad := func(u Unit) bool {
		return u.Feature < 0 || u.Feature >= features || !number.AllFinite(u.Slope, u.Offset)
	}
	if p.Map == nil || slices.ContainsFunc(p.Ramps, isBad) || slices.ContainsFunc(p.Waves, isBad) {
		return diag.Errorf("a projection needs a map, and finite ramps and waves on the model's features")
	}
	inputs, coordinates := p.Map.Dims()
	if want := features + len(p.Ramps) + len(p.Waves); inputs != want || coordinates == 0 {
		return diag.Errorf("a projection's map is %d by %d, where %d rows are needed", inputs, coordinates, want)
	}
	return nil
}

// Coordinates returns the number that a point has.
func (p *Projection) Coordinates() int {
	_, coordinates := p.Map.Dims()
	return coordinates
}

// Apply sets z to the point of a row. Features past those of training play no part.
func (p *Projection) Apply(z []float64, x rows.Row) {
	inputs, _ := p.Map.Dims()
	firstRamp := inputs - len(p.Ramps) - len(p.Waves)
	clear(z)
	for feature, value := range x.All() {
		if feature < firstRamp {
			p.add(z, feature, value)
		}
	}
	for i, u := range p.Ramps {
		p.add(z, firstRamp+i, u.Ramp(rows.At(x, u.Feature)))
	}
	for i, u := range p.Waves {
		p.add(z, firstRamp+len(p.Ramps)+i, u.Wave(rows.At(x, u.Feature)))
	}
}

func (p *Projection) add(z []float64, input int, value float64) {
	if value == 0 {
		return
	}
	row := p.Map.Row(input)
	if row.Index == nil {
		floats.AddScaled(z[:len(row.Values)], value, row.Values)
		return
	}
	for at, coordinate := range row.Index {
		z[coordinate] += value * row.Values[at]
	}
}

// Select returns the points of some rows of x.
func (p *Projection) Select(x *rows.Matrix, chosen []int) *rows.Matrix {
	d := p.Coordinates()
	points := make([]float64, len(chosen)*d)
	for i, row := range chosen {
		p.Apply(points[i*d:][:d], x.Row(row))
	}
	return rows.Dense(len(chosen), d, points)
}
