package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Layer is the linear map z = A x that lies under a kernel. Its first stage is
// sparse, and scales the inputs by positive factors. A dense stage may then mix
// the coordinates that it gives.
type Layer struct {
	Inputs, Coordinates int
	Terms               []Term
	// Scales and Shapes hold the logarithms of the terms' factors. The prior draws the
	// scales towards their mean, and the shapes towards 0.
	Scales, Shapes []float64
	// Mix is the dense stage, square and by rows, or nil.
	Mix []float64
}

// A Term adds Weight exp(Scales[Scale] + Shapes[Shape]) times an input to a coordinate.
type Term struct {
	Input, Coordinate int
	Weight            float64
	Scale             int
	// Shape is [NoShape] for a term that has a scale alone.
	Shape int
}

// NoShape is the shape of a [Term] that has none.
const NoShape = -1

// Clone returns a layer whose parameters are its own.
func (l Layer) Clone() Layer {
	l.Scales = slices.Clone(l.Scales)
	l.Shapes = slices.Clone(l.Shapes)
	l.Mix = slices.Clone(l.Mix)
	return l
}

// WithMix returns the same map, with a dense stage that is yet the identity.
func (l Layer) WithMix() Layer {
	l = l.Clone()
	l.Mix = make([]float64, l.Coordinates*l.Coordinates)
	for c := range l.Coordinates {
		l.Mix[c*l.Coordinates+c] = 1
	}
	return l
}

// Factors returns what each term multiplies its input by.
func (l Layer) Factors() []float64 {
	factors := make([]float64, len(l.Terms))
	for i, t := range l.Terms {
		logFactor := l.Scales[t.Scale]
		if t.Shape != NoShape {
			logFactor += l.Shapes[t.Shape]
		}
		factors[i] = t.Weight * math.Exp(logFactor)
	}
	return factors
}

// Pulls returns the columns of A: what each input adds to the coordinates.
func (l Layer) Pulls() [][]float64 {
	mapper := l.Mapper()
	pulls := make([][]float64, l.Inputs)
	x := make([]float64, l.Inputs)
	for input := range pulls {
		pulls[input] = make([]float64, l.Coordinates)
		x[input] = 1
		mapper.Apply(pulls[input], x)
		x[input] = 0
	}
	return pulls
}

// SquaredGain returns the factor by which the dense stage multiplies a coordinate's squared differences.
func (l Layer) SquaredGain(coordinate int) float64 {
	if l.Mix == nil {
		return 1
	}
	var sum float64
	for at := coordinate; at < len(l.Mix); at += l.Coordinates {
		sum += l.Mix[at] * l.Mix[at]
	}
	return sum
}

// A Mapper applies a layer to one row at a time.
type Mapper struct {
	layer   Layer
	factors []float64
	unmixed []float64
}

// Mapper returns the layer's map as it now is, for one goroutine.
func (l Layer) Mapper() *Mapper {
	return &Mapper{layer: l, factors: l.Factors(), unmixed: make([]float64, l.Coordinates)}
}

// Apply sets z to A x.
func (m *Mapper) Apply(z, x []float64) {
	m.scale(x)
	if m.layer.Mix == nil {
		copy(z, m.unmixed)
		return
	}
	d := m.layer.Coordinates
	for c := range d {
		z[c] = floats.Dot(m.layer.Mix[c*d:][:d], m.unmixed)
	}
}

// scale applies the sparse stage.
func (m *Mapper) scale(x []float64) {
	clear(m.unmixed)
	for i, t := range m.layer.Terms {
		m.unmixed[t.Coordinate] += m.factors[i] * x[t.Input]
	}
}

// backward adds to gradient the pull of a row x on the parameters, given its pull on z.
// The scales' and shapes' parts are left by term in byTerm, for [Mapper.collect].
func (m *Mapper) backward(gradient *Layer, byTerm, x, pull, scratch []float64) {
	if m.layer.Mix != nil {
		d := m.layer.Coordinates
		m.scale(x)
		clear(scratch)
		for c, g := range pull {
			floats.AddScaled(gradient.Mix[c*d:][:d], g, m.unmixed)
			floats.AddScaled(scratch, g, m.layer.Mix[c*d:][:d])
		}
		pull = scratch
	}
	for i, t := range m.layer.Terms {
		byTerm[i] += pull[t.Coordinate] * x[t.Input]
	}
}

// collect adds the gradient by each term's factor to those of its logarithms.
func (m *Mapper) collect(gradient *Layer, byTerm []float64) {
	for i, t := range m.layer.Terms {
		g := byTerm[i] * m.factors[i]
		gradient.Scales[t.Scale] += g
		if t.Shape != NoShape {
			gradient.Shapes[t.Shape] += g
		}
	}
}
