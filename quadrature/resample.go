package quadrature

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/seq"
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
	return mu.evenlyOn(drawBySize(newRand(seed), mu.sizes(), draws, replace), nil), nil
}

// drawBySize returns at most n indices, with chances in proportion to the
// sizes. It never draws one of size 0.
func drawBySize(rng *rand.Rand, sizes []float64, n int, replace bool) []int {
	live := slices.DeleteFunc(seq.Range(0, len(sizes)), func(j int) bool { return sizes[j] == 0 })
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
	ends, drawn := floats.CumSum(make([]float64, len(live)), seq.Pick(sizes, live)), make([]int, n)
	for i := range drawn {
		at, _ := slices.BinarySearch(ends, rng.Float64()*ends[len(ends)-1])
		drawn[i] = live[min(at, len(live)-1)]
	}
	return drawn
}

// evenlyOn shares m's total variation among some draws of its atoms. After each draw
// it hands the weights so far to each, unless that is nil.
func (m *Measure) evenlyOn(drawn []int, each func(draws int, weights [][]complex128)) *Measure {
	even, part := &Measure{weights: make([][]complex128, len(m.weights))}, m.TotalVariation()/float64(len(drawn))
	place := map[int]int{}
	for i, j := range drawn {
		at, seen := place[j]
		if !seen {
			at, place[j], even.points = even.Len(), even.Len(), append(even.points, m.points[j])
		}
		weight := m.Weight(j)
		factor := part / length(weight)
		for o, w := range weight {
			if !seen {
				even.weights[o] = append(even.weights[o], 0)
			}
			even.weights[o][at] += times(factor, w)
		}
		if each != nil {
			each(i+1, even.weights)
		}
	}
	return even
}
