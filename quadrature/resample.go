package quadrature

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Resample draws atoms of mu with chances in proportion to the lengths of their
// weights, and gives each draw its own direction and an equal part of the total
// variation. After [Density.Sample] that is sampling importance resampling, SIR.
//
// With replacement it is unbiased, and has the error that [SamplingMMD] gives.
// Without, the points differ, which suits a [Refit]; but the weights are then
// biased unless the draws are far fewer than mu's [Measure.EffectiveSize].
// The atoms are in the order of their first draws.
func Resample(mu *Measure, draws int, replace bool, seed uint64) (*Measure, error) {
	if mu == nil || mu.weights == nil || draws < 1 {
		return nil, errors.New("resampling needs a measure, and at least one draw")
	}
	return mu.evenlyOn(mu.draw(newRand(seed), draws, replace)), nil
}

// draw returns at most n atoms, none of which has the weight 0.
func (m *Measure) draw(rng *rand.Rand, n int, replace bool) []int {
	return drawBySize(rng, m.sizes(), n, replace)
}

// drawBySize returns at most n indices, with chances in proportion to the sizes.
func drawBySize(rng *rand.Rand, sizes []float64, n int, replace bool) []int {
	live := slices.DeleteFunc(indices(0, len(sizes)), func(j int) bool { return sizes[j] == 0 })
	if len(live) == 0 {
		return nil
	}
	if !replace { // the first to ring, of exponential clocks at these rates
		rings := make([]float64, len(sizes))
		for _, j := range live {
			rings[j] = rng.ExpFloat64() / sizes[j]
		}
		slices.SortFunc(live, func(a, b int) int { return cmp.Or(cmp.Compare(rings[a], rings[b]), a-b) })
		return live[:min(n, len(live))]
	}
	ends, drawn := floats.CumSum(make([]float64, len(live)), gather(sizes, live)), make([]int, n)
	for i := range drawn {
		at, _ := slices.BinarySearch(ends, rng.Float64()*ends[len(ends)-1])
		drawn[i] = live[min(at, len(live)-1)]
	}
	return drawn
}

// evenlyOn shares m's total variation among some draws of its atoms.
func (m *Measure) evenlyOn(drawn []int) *Measure {
	weights, part := grid[complex128](len(m.weights), len(drawn)), m.TotalVariation()/float64(len(drawn))
	for i, j := range drawn {
		weight := m.Weight(j)
		factor := part / length(weight)
		for o, w := range weight {
			weights[o][i] = times(factor, w)
		}
	}
	return merged(gather(m.points, drawn), weights)
}
