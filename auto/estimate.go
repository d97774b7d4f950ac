package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// An estimate is a mean of independent values, under weights that sum to 1.
type estimate struct{ values, weights []float64 }

func meansOfGroups(values, weights []float64, sizes []int) estimate {
	var e estimate
	total := floats.Sum(weights)
	first := 0
	for _, size := range sizes {
		end := first + size
		e.values = append(e.values, stat.Mean(values[first:end], weights[first:end]))
		e.weights = append(e.weights, floats.Sum(weights[first:end])/total)
		first = end
	}
	return e
}

// effectiveSize is the number of equal weights that would give as sure a mean.
func (e estimate) effectiveSize() float64 { return 1 / floats.Dot(e.weights, e.weights) }

// standardError returns that of the weighted mean. A few heavy values can agree by chance, so
// it is at least what the spread of all the values implies.
//
// A sample that lacks its share of rare, large errors has both a low mean and a low spread. So the
// result is widened until two of it reach the far end of the Edgeworth interval, which
// lies at z + skew (2 z^2 + 1) / 6 standard errors, for z = 2 and the skew of the mean itself.
func (e estimate) standardError() float64 {
	const widening = 0.75
	mean := stat.Mean(e.values, e.weights)
	pulls := make([]float64, len(e.values))
	for i, v := range e.values {
		pulls[i] = e.weights[i] * (v - mean)
	}
	spread := floats.Norm(pulls, 2)
	var skew float64
	for _, pull := range pulls {
		skew += math.Pow(pull/max(spread, math.SmallestNonzeroFloat64), 3)
	}
	deviations := slices.Clone(e.values) // whose norm is finite where their squares are not
	floats.AddConst(-stat.Mean(e.values, nil), deviations)
	pooled := floats.Norm(deviations, 2) / math.Sqrt(float64(len(deviations)-1)*e.effectiveSize())
	return max(spread, pooled) * (1 + widening*math.Abs(skew))
}
