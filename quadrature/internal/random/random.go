// Package random draws the points and the indices that quadrature chooses from.
package random

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/seq"
)

// New returns the generator of a seed. Zero means 1.
func New(seed uint64) *rand.Rand {
	const stream = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(max(seed, 1), stream))
}

// A Proposal draws a new point, with no other source of chance than rng.
type Proposal = func(rng *rand.Rand) []float64

// Points draws n points.
func Points(proposal Proposal, rng *rand.Rand, n int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		points[i] = proposal(rng)
	}
	return points
}

// Normal draws points of dim coordinates from Normal(0, width^2 I).
func Normal(dim int, width float64) Proposal {
	return func(rng *rand.Rand) []float64 {
		v := make([]float64, max(dim, 0))
		for i := range v {
			v[i] = width * rng.NormFloat64()
		}
		return v
	}
}

// NormalDensity returns the density of Normal(0, width^2 I) at v.
func NormalDensity(v []float64, width float64) float64 {
	return math.Exp(-floats.Dot(v, v)/(2*width*width) - float64(len(v))*math.Log(width*math.Sqrt(2*math.Pi)))
}

// WithReplacement draws n indices, with chances in proportion to the sizes. It
// draws none if every size is 0.
func WithReplacement(rng *rand.Rand, sizes []float64, n int) []int {
	possible := nonzero(sizes)
	if len(possible) == 0 {
		return nil
	}
	ends := floats.CumSum(make([]float64, len(possible)), seq.Pick(sizes, possible))
	total := ends[len(ends)-1]
	drawn := make([]int, n)
	for i := range drawn {
		at, _ := slices.BinarySearch(ends, rng.Float64()*total)
		drawn[i] = possible[min(at, len(possible)-1)]
	}
	return drawn
}

// WithoutReplacement draws at most n different indices, with chances in proportion
// to the sizes. It never draws one of size 0.
func WithoutReplacement(rng *rand.Rand, sizes []float64, n int) []int {
	// The least of independent exponential variables has a chance in proportion to its rate.
	possible := nonzero(sizes)
	keys := make([]float64, len(sizes))
	for _, j := range possible {
		keys[j] = rng.ExpFloat64() / sizes[j]
	}
	slices.SortFunc(possible, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	return possible[:min(n, len(possible))]
}

func nonzero(sizes []float64) []int {
	return slices.DeleteFunc(seq.Range(0, len(sizes)), func(j int) bool { return sizes[j] == 0 })
}
