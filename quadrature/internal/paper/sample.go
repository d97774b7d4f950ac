package paper

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A sample is the rows that place the atoms.
type sample struct {
	x      *data.Matrix
	y      [][]float64 // by output
	shares []float64   // of the rows, which sum to 1

	// Neurons and waves are drawn to suit these. Sections leave them zero.
	centre   []float64
	variance float64 // added up over the columns
	rate     float64 // of a Gaussian about as wide as the kernel
}

// newSample takes the given rows.
func newSample(x *data.Matrix, y [][]float64, weights []float64, indices []int, settings Settings) *sample {
	s := &sample{x: x.Select(indices), shares: slices.Repeat([]float64{1}, len(indices))}
	if weights != nil {
		s.shares = seq.Pick(weights, indices)
	}
	floats.Scale(1/floats.Sum(s.shares), s.shares)
	for _, output := range y {
		s.y = append(s.y, seq.Pick(output, indices))
	}
	if settings.Feature == model.Section {
		return s
	}
	s.measureSpread()
	s.rate = 1 / s.variance
	if k := settings.Kernel; k.Base() == kernel.Gaussian {
		s.rate = k.Rate() * k.Slope()
	}
	return s
}

func (s *sample) measureSpread() {
	_, columns := s.x.Dims()
	s.centre = make([]float64, columns)
	for i, share := range s.shares {
		for j, v := range s.x.Row(i).All() {
			s.centre[j] += share * v
		}
	}
	for i, share := range s.shares {
		row := s.centred(i)
		s.variance += share * floats.Dot(row, row)
	}
	const rounding = 1e-24 // as a share of the centre's squared length
	if s.variance <= rounding*floats.Dot(s.centre, s.centre) {
		s.variance = 1 // all rows are alike
	}
}

func (s *sample) size() int { return len(s.shares) }

func (s *sample) dim() int { return len(s.centre) }

// targetSize returns the root mean square length of the targets.
func (s *sample) targetSize() float64 {
	var sum float64
	for _, y := range s.y {
		for i, share := range s.shares {
			sum += share * y[i] * y[i]
		}
	}
	return math.Sqrt(sum)
}

// slopeWidth is that of the slopes whose neurons make a kernel about as wide as the fit's.
// Near 0, that kernel (1 + s^2 d^2 / 2)^(-3/2) is the Gaussian of the rate 3/4 s^2.
func (s *sample) slopeWidth() float64 { return math.Sqrt(s.rate / 0.75) }

// centred returns row i in full, less the centre.
func (s *sample) centred(i int) []float64 {
	row := floats.ScaleTo(make([]float64, s.dim()), -1, s.centre)
	for j, v := range s.x.Row(i).All() {
		row[j] += v
	}
	return row
}

// uncentred returns a neuron, or a wave's frequency, of the centred rows as a point of the rows themselves.
func (s *sample) uncentred(v []float64) []float64 {
	dim := s.dim()
	moved := make([]float64, dim+1)
	copy(moved, v)
	moved[dim] += floats.Dot(v[:dim], s.centre)
	return moved
}

// neuronNearRow draws a neuron of the centred rows that bends near one of them.
func (s *sample) neuronNearRow(rng *rand.Rand, slopeWidth float64) []float64 {
	slopes := random.Normal(s.dim(), slopeWidth)(rng)
	row := s.centred(rng.IntN(s.size()))
	return append(slopes, floats.Dot(slopes, row)+rng.NormFloat64())
}

// sectionPoints returns the points of the sections at the first n rows.
func sectionPoints(n int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		points[i] = []float64{float64(i)}
	}
	return points
}
