package rkhs

import (
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
)

// An Answer says whether one space lies inside another.
type Answer int

// The answers. Only analysis gives Yes or No, and never a sample of points.
const (
	Unknown Answer = iota
	Yes
	No
)

// String returns unknown, yes or no.
func (a Answer) String() string { return enum.Names[Answer]{"unknown", "yes", "no"}.Of(a) }

// An Inclusion says whether the space of a kernel K lies inside that of G. It
// does exactly when some multiple c G - K is a kernel, and then no function's
// squared norm under G is more than c times that under K.
type Inclusion struct {
	Included Answer
	// Constant is such a c: the smallest, if the inclusion is sharp. It
	// is +Inf if there is none, or if none is known.
	Constant Number
	// AtLeast is a lower bound on every such c.
	AtLeast Number
	// Reason gives the argument, in which K is "the first" and G "the second".
	Reason string
}

// Sharp reports whether the constant is the smallest: its logarithm is that of
// the lower bound, to nine digits.
func (in Inclusion) Sharp() bool {
	tolerance := 1e-9 * max(1, math.Abs(in.Constant.Log))
	return in.Constant.Log < logInf && in.Constant.Log-in.AtLeast.Log <= tolerance
}

// Compare says whether the first space lies inside the second. Rates and
// coefficients that agree to 14 digits count as equal.
func Compare(first, second *Space) (Inclusion, error) {
	switch {
	case first.settings.Dim != second.settings.Dim:
		return Inclusion{}, diag.Errorf("spaces in %d and %d dimensions cannot be compared",
			first.settings.Dim, second.settings.Dim).Advise("give both the same")
	case first.shiftInvariant() && second.shiftInvariant():
		return compareSpectra(first, second), nil
	case second.shiftInvariant():
		return excluded("the first space has unbounded functions, and the second has none"), nil
	case first.shiftInvariant():
		return compareWithDotProduct(first, second), nil
	}
	in := compareSeries(first, second)
	in.Constant.Log += first.logScale - second.logScale
	in.AtLeast.Log += first.logScale - second.logScale
	return in, nil
}

// included returns an inclusion whose constant has a logarithm from lower to upper.
func included(lower, upper float64, reason string) Inclusion {
	return Inclusion{
		Included: Yes,
		Constant: Number{Log: max(lower, upper)},
		AtLeast:  Number{Log: lower},
		Reason:   reason,
	}
}

func excluded(reason string) Inclusion {
	return Inclusion{Included: No, Constant: Number{Log: logInf}, AtLeast: Number{Log: logInf}, Reason: reason}
}

func undecided(lower float64, reason string) Inclusion {
	return Inclusion{Included: Unknown, Constant: Number{Log: logInf}, AtLeast: Number{Log: lower}, Reason: reason}
}

func sameLayers(a, b *Space) bool {
	return a.kernel.Depth() == b.kernel.Depth() && (a.kernel.Depth() == 0 || slices.Equal(a.layer, b.layer))
}

// leadingTerms is how many coefficients of a series without end are examined.
const leadingTerms = 256

// compareWithDotProduct compares a kernel of a distance with one of a dot product.
func compareWithDotProduct(a, b *Space) Inclusion {
	if b.height() == 0 {
		return excluded("the second space holds only polynomials, " +
			"and the first holds bounded functions that are not constant")
	}
	if !a.shape().gaussian() {
		return excluded("the first space has functions with a kink, and every function of the second is smooth")
	}
	if gap := slices.Index(b.coefficients(leadingTerms), logZero); gap >= 0 {
		return excluded(fmt.Sprintf("the first space has functions with terms of degree %d, "+
			"and the second has none", gap))
	}
	return compareGaussianWithSeries(a, b)
}

// compareGaussianWithSeries goes through the tower m(x.y) = a(exp(4 rate x.y)),
// whose diagonal is that of a at imaginary points. An inclusion holds there too.
//
// Conversely a <= 2^d m, term by term. At rate r, a squared norm is (2r/pi)^d times
// the integral of |f|^2 exp(-4r |Im z|^2) over C^d, and under exp(4r x.y) it is
// (4r/pi)^d times that of |f|^2 exp(-4r |z|^2).
func compareGaussianWithSeries(a, b *Space) Inclusion {
	m := &Space{base: series{logZero, 2*math.Ln2 + a.reach()}}
	var err error
	// WithDepth fails only at a height that b cannot have.
	m.kernel, err = b.kernel.WithDepth(a.height() + 1)
	if err != nil || outgrows(m, b) {
		return excluded("at imaginary points, the first kernel's diagonal outgrows every multiple of the second's")
	}
	// A mixture that ends is below its last term times the sum of its weights, its diagonal.
	diagonal := a.logRawFactor()
	scale := a.logScale
	if a.height() == 0 {
		diagonal = series{0}.layered(a.layer, a.kernel.Depth(), 1)[0]
		scale = diagonal
	}
	lower := diagonal - b.Atom().Log
	through := compareSeries(m, b)
	if through.Included != Yes {
		return undecided(lower, "both spaces hold smooth functions with terms of every low degree, "+
			"and no rule here settles the rest")
	}
	upper := float64(a.settings.Dim)*math.Ln2 + scale + through.Constant.Log - b.logScale
	return included(lower, upper, "a Gaussian lies inside exp(x.y) at four times its rate, "+
		"and the second space holds every such term of the first")
}

// compareSeries compares two kernels of a dot product, before their scales. The
// constant is the supremum of the ratios of their coefficients.
func compareSeries(a, b *Space) Inclusion {
	if a.degree() > b.degree() {
		return excluded(fmt.Sprintf("the second space stops at degree %g, and the first goes beyond it", b.degree()))
	}
	if slices.Equal(a.base, b.base) && sameLayers(a, b) {
		return included(0, 0, "the kernels have the same series")
	}
	n := max(leadingTerms, len(a.base))
	if a.degree() < maxTerms {
		n = int(a.degree()) + 1
	}
	lower, at := a.coefficients(n).largestRatio(b.coefficients(n), 0)
	switch {
	case lower == logInf:
		return excluded(fmt.Sprintf("the first space has terms of degree %d, and the second has none", at))
	case a.degree() < maxTerms:
		return included(lower, lower, fmt.Sprintf("the second space has every degree that the first has, "+
			"and the ratio of the coefficients is largest at degree %d", at))
	case a.height() == 0:
		return undecided(lower,
			fmt.Sprintf("the first kernel has degree %g, too high to compare every coefficient", a.degree()))
	case outgrows(a, b):
		return excluded("far from the origin, the first kernel's diagonal outgrows every multiple of the second's")
	}
	if upper, ok := carryThroughLayers(a, b); ok {
		return included(lower, upper, "under the layers that they share, "+
			"no coefficient of the first kernel is above the second's, and a layer keeps that order")
	}
	if a.height() < b.height() && dividesDegrees(b.base, a.base) {
		return included(lower, logInf, "a taller tower's coefficients fall more slowly at any rate, "+
			"so the ratio is bounded; no bound on where it peaks is known")
	}
	// With a linear term, coefficient n of a tower is that of its base's leading
	// term alone, to a factor exp(o(n)).
	top := len(b.base) - 1
	if a.height() == b.height() && b.base[1] != logZero && exceeds(b.base[top], a.base.at(top)) {
		return included(lower, logInf, "the second base has the larger leading term, "+
			"so its coefficients fall more slowly; no bound on where the ratio peaks is known")
	}
	return undecided(lower,
		fmt.Sprintf("the first %d coefficients have a finite ratio, but nothing settles the rest", n))
}

// outgrows reports whether a(t)/b(t) is unbounded as t grows, for two towers.
func outgrows(a, b *Space) bool {
	if a.height() != b.height() {
		return a.height() > b.height()
	}
	// Under one layer, a base's constant term is only a factor.
	last := 0
	if a.height() == 1 {
		last = 1
	}
	for k := max(len(a.base), len(b.base)) - 1; k >= last; k-- {
		p, q := a.base.at(k), b.base.at(k)
		if exceeds(p, q) || exceeds(q, p) {
			return p > q
		}
	}
	return false
}

// carryThroughLayers bounds the log ratio of the coefficients past the constant,
// for a tower a that is no taller than b. If f - f(0) <= c (g - g(0)) term by term
// and c <= 1, then the same holds for exp f and exp g, with c exp(f(0) - g(0)).
func carryThroughLayers(a, b *Space) (bound float64, ok bool) {
	under := b.base.layered(nil, b.height()-a.height(), len(a.base))
	bound, _ = a.base.largestRatio(under, 1)
	f, g := a.base[0], under[0]
	for range a.height() {
		if exceeds(bound, 0) {
			return 0, false
		}
		f, g = math.Exp(f), math.Exp(g)
		bound += f - g
	}
	return bound, true
}

// dividesDegrees reports whether f has a term whose degree divides all those of g.
func dividesDegrees(f, g series) bool {
	common := 0
	for k, c := range g {
		if c != logZero {
			common = gcd(common, k)
		}
	}
	for k := 1; k <= common; k++ {
		if common%k == 0 && f.at(k) != logZero {
			return true
		}
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
