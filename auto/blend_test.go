package auto

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
)

// At the optimum, every member that has weight has the least gradient.
func TestWeightsOnTheSimplexMeetTheConditionsForAnOptimum(t *testing.T) {
	const members, rows = 5, 40
	for seed := range uint64(20) {
		rng := testkit.Rand(seed)
		shared := testkit.Rows(testkit.Matrix(rng, 1, rows, 1))[0]
		errs := testkit.Rows(testkit.Matrix(rng, members, rows, 1))
		products := make([][]float64, members)
		for m := range errs {
			floats.AddScaled(errs[m], 3*rng.Float64(), shared)
		}
		for m := range errs {
			for _, other := range errs {
				products[m] = append(products[m], floats.Dot(errs[m], other))
			}
		}
		w := leastOnSimplex(products, 0)
		gradient := make([]float64, members)
		for m := range gradient {
			gradient[m] = floats.Dot(products[m], w)
		}
		testkit.Near(t, "the sum", floats.Sum(w), 1, 1e-12)
		for m, weight := range w {
			if weight < 0 || weight > 0 && gradient[m] > floats.Min(gradient)+1e-9 {
				t.Fatalf("seed %d: the weights %v have the gradient %v", seed, w, gradient)
			}
		}
	}
}
