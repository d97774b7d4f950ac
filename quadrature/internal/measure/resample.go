package measure

import (
	"math/rand/v2"

	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// Draw returns the indices of at most n atoms, with chances in proportion to the lengths of their weights.
func (m *Measure) Draw(rng *rand.Rand, n int, replace bool) []int {
	if replace {
		return random.WithReplacement(rng, m.Sizes(), n)
	}
	return random.WithoutReplacement(rng, m.Sizes(), n)
}

// Resampled gives each drawn atom its own direction and an equal part of m's total
// variation. If afterDraw is not nil, it gets the measure so far after each draw.
func (m *Measure) Resampled(drawn []int, afterDraw func(draws int, soFar *Measure)) *Measure {
	sample := &Measure{Weights: make([][]complex128, len(m.Weights))}
	part := m.TotalVariation() / float64(len(drawn))
	atomOf := map[int]int{}
	for i, j := range drawn {
		if _, seen := atomOf[j]; !seen {
			atomOf[j] = sample.Len()
			sample.Append(m.Points[j])
		}
		weight := m.Weight(j)
		factor := part / cplx.Norm(weight)
		for o, w := range weight {
			sample.Weights[o][atomOf[j]] += cplx.Scale(factor, w)
		}
		if afterDraw != nil {
			afterDraw(i+1, sample)
		}
	}
	return sample
}
