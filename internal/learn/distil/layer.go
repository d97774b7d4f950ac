package distil

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// LayerCoordinates is the width of a learned layer. It fills a strip, with the two columns that a network adds.
const LayerCoordinates = simd.Strip - 2

// A Layer is a linear map under the units: it takes a row of inputs x to the point x Map + Shift.
type Layer struct {
	Map   [][]float64 // a row for each input, padded with zeros
	Shift []float64
}

// newLayer returns a layer of zeros.
func newLayer(inputs, coordinates int) *Layer {
	width := simd.Pad(coordinates)
	l := &Layer{Shift: make([]float64, coordinates)}
	for row := range slices.Chunk(make([]float64, inputs*width), width) {
		l.Map = append(l.Map, row)
	}
	return l
}

func (l *Layer) clone() *Layer {
	c := newLayer(len(l.Map), len(l.Shift))
	copy(c.Shift, l.Shift)
	for input, row := range l.Map {
		copy(c.Map[input], row)
	}
	return c
}

// points returns those of some rows of a sparse matrix.
func (l *Layer) points(host gram.Host, x *data.Matrix, chosen []int) *data.Matrix {
	const batchRows = 64
	n, d := len(chosen), len(l.Shift)
	values := make([]float64, n*d)
	host.Pool.Each((n+batchRows-1)/batchRows, func(batch int) {
		sum := make([]float64, simd.Pad(d))
		var terms [][]float64
		for i := batch * batchRows; i < min((batch+1)*batchRows, n); i++ {
			row := x.Row(chosen[i])
			terms = terms[:0]
			for _, input := range row.Index {
				terms = append(terms, l.Map[input])
			}
			copy(sum, l.Shift)
			host.ISA.Double.Accumulate(sum, terms, row.Values)
			copy(values[i*d:][:d], sum)
		}
	})
	return rows.Dense(n, d, values)
}

// sample returns the points of a sample's rows, as a sample of only those.
func (l *Layer) sample(host gram.Host, s Sample) Sample {
	y := make([]float64, 0, len(s.Rows)*s.Outputs)
	for _, row := range s.Rows {
		y = append(y, s.Y[row*s.Outputs:][:s.Outputs]...)
	}
	points := l.points(host, s.X, s.Rows)
	return Sample{X: points, Y: y, Outputs: s.Outputs, Rows: seq.Range(0, len(s.Rows))}
}

// startingLayer keeps the leading principal axes of the points under a problem's map. Any
// coordinates beyond those start small and random, since at zero they would have no gradient.
func startingLayer(ctx context.Context, host gram.Host, p *Problem) *Layer {
	const relativeNoise = 0.1
	inputs, columns := p.Layer.Dims()
	whole := newLayer(inputs, columns)
	for input, row := range whole.Map {
		for k, v := range p.Layer.Row(input).All() {
			row[k] = v
		}
	}
	s := whole.sample(host, p.Train.first(axesRows))
	a := &axes{host: host, centre: s.mean()}
	count := min(columns, LayerCoordinates)
	basis := a.leadingSubspace(ctx, a.centred(s.X, s.Rows), count, p.Seed)

	rng := rand.New(rand.NewPCG(p.Seed, 0))
	noise := relativeNoise * s.spread(a.centre) / math.Sqrt(LayerCoordinates)
	l := newLayer(inputs, LayerCoordinates)
	for input, row := range l.Map {
		for k := range count {
			row[k] = floats.Dot(whole.Map[input][:columns], basis[k*columns:][:columns])
		}
		for k := count; k < LayerCoordinates; k++ {
			row[k] = noise * rng.NormFloat64()
		}
	}
	return l
}

// A movingLayer takes Adam's steps as if its inputs were centred, so that the points' mean stays where it is.
type movingLayer struct {
	*Layer
	means    []float64 // of the inputs
	mobility []float64 // the factor on an input's step, which is larger where it varies less
	stepSize float64

	gradient, momentum [][]float64
	square             meanSquare
}

func newMovingLayer(start *Layer, s Sample, stepSize float64) *movingLayer {
	const measuredRows, damping = 10_000, 0.02
	inputs, d := len(start.Map), len(start.Shift)
	l := &movingLayer{
		Layer:    start.clone(),
		means:    make([]float64, inputs),
		mobility: make([]float64, inputs),
		stepSize: stepSize,
		gradient: newLayer(inputs, d).Map,
		momentum: newLayer(inputs, d).Map,
	}
	s = s.first(measuredRows)
	meanSquares := make([]float64, inputs)
	for _, row := range s.Rows {
		for input, v := range s.X.Row(row).All() {
			l.means[input] += v / float64(len(s.Rows))
			meanSquares[input] += v * v / float64(len(s.Rows))
		}
	}
	for input, mean := range l.means {
		l.mobility[input] = 1 / (max(meanSquares[input]-mean*mean, 0) + damping)
	}
	return l
}

// rowCost estimates a step's work for each row of a batch, in a network's multiplications.
func (l *movingLayer) rowCost(s Sample, batchRows float64) float64 {
	const entryCost, inputCost = 10, 30 // for each coordinate
	n, inputs := s.X.Dims()
	entries := float64(rows.Entries(s.X)) / float64(n)
	return float64(len(l.Shift)) * (entryCost*entries + inputCost*float64(inputs)/batchRows)
}

// setGradient takes the gradient in a batch's points back to the map: sum_i (x_i - means)' gradient_i.
func (l *movingLayer) setGradient(batch Sample, byPoint []float64) {
	d := len(l.Shift)
	total := make([]float64, d)
	for gradient := range slices.Chunk(byPoint, d) {
		floats.Add(total, gradient)
	}
	for input, gradient := range l.gradient {
		floats.ScaleTo(gradient[:d], -l.means[input], total)
	}
	for i, row := range batch.Rows {
		x, gradient := batch.X.Row(row), byPoint[i*d:][:d]
		for at, input := range x.Index {
			floats.AddScaled(l.gradient[input][:d], x.Values[at], gradient)
		}
	}
}

// step moves the layer down its gradient, at a share of the full pace.
func (l *movingLayer) step(pace float64) {
	d := len(l.Shift)
	var squaredLength float64
	for input, gradient := range l.gradient {
		squaredLength += l.mobility[input] * floats.Dot(gradient, gradient)
	}
	rate := float64(l.square.update(float32(squaredLength/float64(d)), pace*l.stepSize))
	for input, momentum := range l.momentum {
		floats.Scale(momentumDecay, momentum)
		floats.AddScaled(momentum, 1-momentumDecay, l.gradient[input])
		floats.AddScaled(l.Map[input], -rate*l.mobility[input], momentum)
		floats.AddScaled(l.Shift, rate*l.mobility[input]*l.means[input], momentum[:d])
	}
}
