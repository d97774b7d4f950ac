package rkhs

import (
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/kernel"
)

// maxTerms bounds the length of a series, whose cost is quadratic.
const maxTerms = 1 << 14

var errTooLong = fmt.Errorf("the series needs more than %d terms", maxTerms)

// A series holds the logarithms of the coefficients of a power series, from the
// constant up. No coefficient is negative, so no sum of them cancels.
type series []float64

// identity is the series of t.
var identity = series{logZero, 0}

// newSeries takes logarithms, and drops trailing zeros.
func newSeries(coefficients []float64) series {
	var f series
	for _, c := range coefficients {
		f = append(f, math.Log(c))
	}
	for len(f) > 0 && f[len(f)-1] == logZero {
		f = f[:len(f)-1]
	}
	return f
}

// at returns the logarithm of coefficient k, which is 0 past the end.
func (f series) at(k int) float64 {
	if k >= len(f) {
		return logZero
	}
	return f[k]
}

// productAt returns the logarithm of coefficient k of f g.
func (f series) productAt(g series, k int, scratch []float64) float64 {
	terms := scratch[:0]
	for j := max(0, k-len(g)+1); j <= min(k, len(f)-1); j++ {
		terms = append(terms, f[j]+g[k-j])
	}
	return logSum(terms...)
}

// of returns up to n coefficients of the polynomial f(g), by Horner's rule.
func (f series) of(g series, n int) series {
	sum := series{f[len(f)-1]}
	scratch := make([]float64, len(g))
	for _, c := range slices.Backward(f[:len(f)-1]) {
		product := make(series, min(n, len(sum)+len(g)-1))
		for k := range product {
			product[k] = g.productAt(sum, k, scratch)
		}
		product[0] = logSum(product[0], c)
		sum = product
	}
	return sum
}

// growth returns n coefficients of g = exp(f - f(0)). Since g' = f' g,
//
//	k g_k = sum_j j f_j g_{k-j},
//
// which needs no coefficient of f past k: cutting f short adds no error.
func (f series) growth(n int) series {
	derivative := make(series, len(f))
	for j, c := range f {
		derivative[j] = c + math.Log(float64(j))
	}
	g := make(series, n)
	scratch := make([]float64, len(f))
	for k := 1; k < n; k++ {
		g[k] = derivative.productAt(g, k, scratch) - math.Log(float64(k))
	}
	return g
}

// layered returns up to n coefficients of f under a number of layers, each a
// polynomial, or exp if that is nil.
func (f series) layered(layer series, depth, n int) series {
	f = f[:min(n, len(f))]
	for range depth {
		if layer != nil {
			f = layer.of(f, n)
			continue
		}
		constant := math.Exp(f[0])
		f = f.growth(n)
		for k := range f {
			f[k] += constant
		}
	}
	return f
}

// largestRatio returns the largest log(f_k/g_k) for k >= from, and its k.
func (f series) largestRatio(g series, from int) (largest float64, at int) {
	largest = logZero
	for k := from; k < len(f); k++ {
		if r := logRatio(f[k], g.at(k)); r > largest {
			largest, at = r, k
		}
	}
	return largest, at
}

// Bell returns the first count Bell numbers of an order n from 1 to 5. With
// e_0(t) = t and e_{n+1}(t) = exp(e_n(t)), they are the b_k in
//
//	e_n(t) = e_n(0) sum_k b_k t^k / k!.
//
// Order 2 gives the ordinary Bell numbers. Higher orders do not give integers.
func Bell(order, count int) ([]Number, error) {
	if order < 1 || order > kernel.MaxDepth+1 {
		return nil, diag.Errorf("the order of Bell numbers must be from 1 to %d, not %d", kernel.MaxDepth+1, order)
	}
	if count < 1 || count > maxTerms {
		return nil, diag.Errorf("the count of Bell numbers must be from 1 to %d, not %d", maxTerms, count)
	}
	numbers := make([]Number, count)
	for k, c := range identity.layered(nil, order-1, count).growth(count) {
		numbers[k].Log = c + logFactorial(k)
	}
	return numbers, nil
}
