package rkhs

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/number"
)

var errNoMonomials = errors.New("a kernel of a distance has no expansion in monomials; use poly or linear")

// Features yields the features of one degree k in the expansion of a kernel of a
// dot product, sum_k a_k (x.y)^k. Each is a scale times a monomial,
//
//	sqrt(a_k k! / prod_j powers[j]!) * prod_j x_j^powers[j],
//
// and the kernel is the dot product of the features of all degrees. There are none
// where a_k is 0. The slice of powers is reused from one feature to the next.
func (s *Space) Features(degree int) (iter.Seq2[[]int, Number], error) {
	if s.shiftInvariant() {
		return nil, s.errorf("%w", errNoMonomials)
	}
	if degree < 0 || degree >= maxTerms {
		return nil, s.errorf("a degree must be from 0 to %d, not %d", maxTerms-1, degree)
	}
	coefficient := s.coefficients(degree+1).at(degree) + s.logScale
	return func(yield func([]int, Number) bool) {
		powers := make([]int, s.settings.Dim)
		powers[0] = degree
		for more := coefficient != logZero; more; more = nextPowers(powers) {
			if !yield(powers, Number{Log: (coefficient + logMultinomial(powers)) / 2}) {
				return
			}
		}
	}, nil
}

// nextPowers steps down through the powers of one degree in lexicographic order,
// and reports whether there was a next.
func nextPowers(powers []int) bool {
	last := len(powers) - 1
	for j := last - 1; j >= 0; j-- {
		if powers[j] > 0 {
			carried := powers[last]
			powers[j]--
			powers[last] = 0
			powers[j+1] = carried + 1
			return true
		}
	}
	return false
}

func logMultinomial(powers []int) float64 {
	degree := 0
	divisor := 0.0
	for _, p := range powers {
		degree += p
		if p > 1 {
			divisor += logFactorial(p)
		}
	}
	return logFactorial(degree) - divisor
}

// A Monomial is Coefficient * prod_j x_j^Powers[j]. Powers that are left off the
// end are 0.
type Monomial struct {
	Coefficient float64
	Powers      []int
}

// degree returns the sum of the powers, or says why m is not a monomial on R^dim.
func (m Monomial) degree(dim int) (degree int, err error) {
	if !number.Finite(m.Coefficient) || len(m.Powers) > dim {
		return 0, fmt.Errorf("want a finite coefficient and at most %d powers", dim)
	}
	for _, p := range m.Powers {
		if p < 0 || p >= maxTerms-degree {
			return 0, fmt.Errorf("want powers of 0 or more, whose sum is below %d", maxTerms)
		}
		degree += p
	}
	return degree, nil
}

// PolynomialNorm returns the norm of a sum of monomials under a kernel of a dot
// product: the length of its coordinates on the [Space.Features]. It is +Inf if the
// sum has a degree that the kernel lacks.
func (s *Space) PolynomialNorm(terms []Monomial) (Number, error) {
	if s.shiftInvariant() {
		return Number{}, s.errorf("%w", errNoMonomials)
	}
	// Like terms are added up first, as they may cancel.
	type term struct {
		coefficient float64
		powers      []int
		degree      int
	}
	merged := map[string]term{}
	highest := 0
	for i, m := range terms {
		degree, err := m.degree(s.settings.Dim)
		if err != nil {
			return Number{}, s.errorf("monomial %d: %w", i, err)
		}
		powers := m.Powers
		for len(powers) > 0 && powers[len(powers)-1] == 0 {
			powers = powers[:len(powers)-1]
		}
		key := fmt.Sprint(powers)
		merged[key] = term{coefficient: m.Coefficient + merged[key].coefficient, powers: powers, degree: degree}
		highest = max(highest, degree)
	}
	a := s.coefficients(highest + 1)
	var squares []float64
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		t := merged[key]
		featureSquare := a.at(t.degree) + logMultinomial(t.powers)
		squares = append(squares, logRatio(2*math.Log(math.Abs(t.coefficient)), featureSquare))
	}
	return Number{Log: (logSum(squares...) - s.logScale) / 2}, nil
}
