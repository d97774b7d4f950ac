package auto

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestTwoStandardErrorsCoverTheMeanOfSkewedErrors(t *testing.T) {
	const trials, n = 400, 200
	for name, c := range map[string]struct{ tail, decades float64 }{
		"heavy tails":  {tail: 1.5},
		"wild weights": {tail: 0.7, decades: 16},
	} {
		rng := testkit.Rand(1)
		values, weights := make([]float64, n), make([]float64, n)
		var misses, usualMisses float64
		for range trials {
			for i := range values {
				values[i] = math.Exp(c.tail*rng.NormFloat64() - c.tail*c.tail/2) // whose mean is 1
				weights[i] = math.Pow(10, c.decades*rng.Float64())
			}
			standardError := meansOfGroups(values, weights, slices.Repeat([]int{1}, n)).standardError()
			miss := math.Abs(stat.Mean(values, weights) - 1)
			if miss > 2*standardError {
				misses++
			}
			if miss > 2*usualError(values, weights) {
				usualMisses++
			}
		}
		if misses > 0.1*trials || misses > 0.75*usualMisses {
			t.Errorf("%s: %v of %v intervals miss, and %v of the usual ones", name, misses, trials, usualMisses)
		}
	}
}

func usualError(values, weights []float64) float64 {
	pulls := slices.Clone(values)
	floats.AddConst(-stat.Mean(values, weights), pulls)
	floats.Mul(pulls, weights)
	return floats.Norm(pulls, 2) / floats.Sum(weights)
}

func TestTheStandardErrorOfNormalValuesIsTheUsualOne(t *testing.T) {
	const n = 1000
	values := testkit.Rows(testkit.Matrix(testkit.Rand(1), 1, n, 1))[0]
	got := meansOfGroups(values, slices.Repeat([]float64{3}, n), slices.Repeat([]int{1}, n)).standardError()
	want := stat.StdErr(stat.StdDev(values, nil), n)
	testkit.Near(t, "the standard error", got, want, want/100)
}

func TestTheStandardErrorScalesWithItsValues(t *testing.T) {
	const scale = 1e200
	errorOf := func(values ...float64) float64 {
		return meansOfGroups(values, []float64{1, 1, 1}, []int{1, 1, 1}).standardError()
	}
	testkit.Near(t, "the standard error", errorOf(scale, 2*scale, 5*scale)/scale, errorOf(1, 2, 5), 1e-12)
}
