package rkhs

import (
	"errors"
	"math"

	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

var (
	errNoMixture = errors.New("a dot product is not a function of a distance, " +
		"so it is no mixture and has no spectral density; use gaussian, l1 or l2")
	errTooDeep = errors.New("the mixture at depth 4 cannot be summed: its weight lies near term 157,000,000; " +
		"use depth 0 at 1.57e8 times the rate, which is the same kernel to 8e-8")
)

// firstTerms is where the search for a long enough series starts.
const firstTerms = 32

// Mixture returns the weights that write a kernel of a distance as
//
//	sum_k weights[k] * (its base at k times the rate),
//
// where term 0 is the constant 1. It takes the fewest that leave out no more than
// the given share of the diagonal, and omitted bounds the error at any two points.
// Polynomial layers give all their weights, and omit nothing.
func (s *Space) Mixture(tolerance float64) (weights []Number, omitted Number, err error) {
	if !(tolerance > 0 && tolerance < 1) {
		return nil, Number{}, s.errorf("the tolerance must be between 0 and 1, not %v", tolerance)
	}
	allowed := math.Log(tolerance) + tower.LogDivisor(s.kernel)
	w, rest, err := s.leadingWeights(func(w series) (rest, sum float64) {
		return s.remainder(len(w)-1, 0), allowed
	})
	if err != nil {
		return nil, Number{}, s.errorf("%w", err)
	}
	// What is left out is summed from the far end: 1 less a sum would lose it.
	for s.height() > 0 && len(w) > 1 && logSum(rest, w[len(w)-1]) <= allowed {
		rest = logSum(rest, w[len(w)-1])
		w = w[:len(w)-1]
	}
	for _, weight := range w {
		weights = append(weights, Number{Log: weight + s.logScale})
	}
	return weights, Number{Log: rest + s.logScale}, nil
}

// leadingWeights returns the mixture's first weights before their scale, so many that
// the rest of some sum is negligible. The function measure bounds that rest.
func (s *Space) leadingWeights(measure func(w series) (rest, sum float64)) (w series, rest float64, err error) {
	switch {
	case !s.shiftInvariant():
		return nil, 0, errNoMixture
	case s.height() == kernel.MaxDepth:
		return nil, 0, errTooDeep
	case s.height() == 0:
		w, err = s.polynomial()
		return w, logZero, err
	}
	for n := firstTerms; n <= maxTerms; n *= 2 {
		w = s.coefficients(n)
		if rest, sum := measure(w); rest-sum < negligible {
			return w, rest, nil
		}
	}
	return nil, 0, errTooLong
}

// remainder bounds the logarithm of sum_{k>m} w_k exp(growth (k-m)), for the raw
// weights of a tower. Any x >= growth gives Chernoff's bound e_n(e^x) / e^(mx),
// whose logarithm e_n(x) - mx is convex.
func (s *Space) remainder(m int, growth float64) float64 {
	const firstStep, stepRatio = 0.01, 1.25
	best := logInf
	for step := firstStep; ; step *= stepRatio {
		x := growth + step
		value := x
		for range s.height() {
			value = math.Exp(value)
		}
		bound := value - float64(m)*x
		if !(bound < best) {
			return best
		}
		best = bound
	}
}

// mix returns the logarithm of sum_{k>=1} w_k exp(term(log(k rate))), to rounding.
// The function term must be concave, as every base's log density is in its log
// rate: then its last step bounds all later ones.
func (s *Space) mix(term func(logRate float64) float64) (float64, error) {
	var (
		terms        []float64
		before, last float64
		logRate      = s.logRate()
	)
	extend := func(w series) float64 {
		for k := len(terms) + 1; k < len(w); k++ {
			before = last
			last = term(logRate + math.Log(float64(k)))
			terms = append(terms, w[k]+last)
		}
		return logSum(terms...)
	}
	w, _, err := s.leadingWeights(func(w series) (rest, sum float64) {
		sum = extend(w)
		return last + s.remainder(len(w)-1, max(0, last-before)), sum
	})
	if err != nil {
		return 0, err
	}
	return extend(w) + s.logScale, nil
}

// moment returns the logarithm of sum_{k>=1} w_k (k rate)^j. Under a tower that is
// a Bell number of the next order, which serves depth 4 too.
func (s *Space) moment(j int) (float64, error) {
	if s.height() == 0 {
		return s.mix(func(logRate float64) float64 { return float64(j) * logRate })
	}
	if j >= maxTerms {
		return 0, errTooLong
	}
	bell, err := Bell(s.height()+1, j+1)
	if err != nil {
		return 0, err
	}
	return bell[j].Log + float64(j)*s.logRate() + s.logRawFactor(), nil
}

func (s *Space) logRate() float64 { return math.Log(s.kernel.Rate()) }
