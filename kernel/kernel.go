// Package kernel defines hierarchical kernels: a base kernel and the layers
// stacked on it (Huang, Lu and Zhang, "Hierarchical Kernels in Deep Kernel
// Learning", JMLR 24, 2023).
//
// Every kernel here is a scalar function of one number for each pair of rows: a
// squared distance, an L1 distance or a dot product.
package kernel

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/tower"
)

// A Base is the kernel under the layers.
type Base int

// The bases, with their formulas at depth 0.
const (
	Gaussian Base = iota // exp(-rate |x-y|^2)
	L1                   // exp(-rate |x-y|_1)
	L2                   // exp(-rate |x-y|)
	Poly                 // (rate x.y + offset)^degree
	Linear               // rate x.y
	Sigmoid              // tanh(rate x.y + offset), which is not positive definite
	// Precomputed is rate K(x,y), where a row holds its values of K against the
	// training rows. An atom is then a single 1, in its training row's column,
	// and K is their dot product.
	Precomputed
)

var baseNames = enum.Names[Base]{
	Gaussian:    "gaussian",
	L1:          "l1",
	L2:          "l2",
	Poly:        "poly",
	Linear:      "linear",
	Sigmoid:     "sigmoid",
	Precomputed: "precomputed",
}

// String returns the name that [Parse] reads.
func (b Base) String() string { return baseNames.Of(b) }

// ShiftInvariant reports whether the base is a function of a distance, as
// opposed to a dot product.
func (b Base) ShiftInvariant() bool { return b == Gaussian || b == L1 || b == L2 }

// MaxDepth is the largest number of layers.
const MaxDepth = tower.Height

// maxDegree bounds the work of one polynomial.
const maxDegree = 1000

// A Kernel is an immutable base with its layers. Make one with [Parse]. The
// zero value is the Gaussian, with its rate left for training to choose.
type Kernel struct {
	base   Base
	rate   float64
	depth  int
	layer  []float64 // nil for exp
	degree int
	offset float64
	// zeroOffset tells an offset that was given as 0 from one that is left, with the rate, for training to choose.
	zeroOffset bool
	// named tells a kernel that was parsed, and has no rate, from the zero value.
	named bool
}

// Given reports whether k is a choice, such as [Parse] makes even of "gaussian", and not
// the zero value. Training treats those two alike, but a search keeps to a base that is given.
func (k Kernel) Given() bool { return k.named || k.rate != 0 || k.depth != 0 }

// Base returns the kernel under the layers.
func (k Kernel) Base() Base { return k.base }

// Rate returns the base's scale, or 0 if it is left for training to choose. A
// kernel without a rate evaluates as at rate 1.
func (k Kernel) Rate() float64 { return k.rate }

// Depth returns the number of layers.
func (k Kernel) Depth() int { return k.depth }

// Layer returns the coefficients of a polynomial layer from the constant up, or
// nil for the exponential layer.
func (k Kernel) Layer() []float64 { return slices.Clone(k.layer) }

// Degree returns the power of the [Poly] base, and 0 for the others.
func (k Kernel) Degree() int { return k.degree }

// Offset returns what the [Poly] and [Sigmoid] bases add to rate x.y.
func (k Kernel) Offset() float64 { return k.offset }

// WithRate returns k at another rate, which must be positive and finite.
func (k Kernel) WithRate(rate float64) (Kernel, error) {
	if !(rate > 0) || math.IsInf(rate, 0) {
		return Kernel{}, diag.Errorf("%v must be a positive finite number, not %v", diag.Rate, rate)
	}
	k.rate = rate
	k.zeroOffset = false
	k.named = false
	return k, nil
}

// NeedsOffset reports whether k leaves an offset for training to choose along with the rate.
// Without one, [Poly] has no terms below its degree, and layers all but erase a dot product.
func (k Kernel) NeedsOffset() bool {
	given := k.rate != 0 || k.offset != 0 || k.zeroOffset
	return !given && (k.base == Poly || k.base == Linear && k.depth > 0)
}

// WithOffset returns k with another offset. To have one, [Linear] becomes [Poly] of degree 1.
func (k Kernel) WithOffset(offset float64) (Kernel, error) {
	if k.base == Linear {
		k.base = Poly
		k.degree = 1
	}
	switch {
	case k.base != Poly && k.base != Sigmoid:
		return Kernel{}, diag.Errorf("%v has no %v", k.base, diag.Offset)
	case !number.Finite(offset):
		return Kernel{}, diag.Errorf("%v must be a finite number, not %v", diag.Offset, offset)
	}
	k.offset = offset
	k.zeroOffset = offset == 0 && k.rate == 0
	if err := k.check(); err != nil {
		return Kernel{}, err
	}
	return k, nil
}

// WithDepth returns k with another number of the same layer.
func (k Kernel) WithDepth(depth int) (Kernel, error) {
	k.depth = depth
	if err := k.check(); err != nil {
		return Kernel{}, err
	}
	return k, nil
}

// check says why k is not a kernel that can be computed.
func (k Kernel) check() error {
	switch {
	case k.depth < 0:
		return diag.Errorf("%v must be from 0 to %d, not %d", diag.Depth, MaxDepth, k.depth)
	case k.depth > MaxDepth && k.layer == nil:
		return diag.Errorf("%v %d cannot be computed: layer 5 needs the constant exp(exp(exp(e))), "+
			"about 10^1656520, which overflows; the largest depth is %d", diag.Depth, k.depth, MaxDepth)
	case k.depth > MaxDepth:
		return diag.Errorf("%v %d is too deep: the degree multiplies with each layer, and the largest depth is %d",
			diag.Depth, k.depth, MaxDepth)
	case k.base == Poly && (k.degree < 1 || k.degree > maxDegree):
		return diag.Errorf("%v must be from 1 to %d, not %d", diag.Degree, maxDegree, k.degree)
	case k.depth > 0 && k.base == Sigmoid:
		return diag.Errorf("sigmoid is not positive definite, so layers on it do not make a kernel").
			Advise("use %v=0 or another base", diag.Depth)
	case k.depth > 0 && k.offset < 0:
		return diag.Errorf("poly with a negative offset is not positive definite, "+
			"so layers on it do not make a kernel").Advise("use %v=0 or an offset of 0 or more", diag.Depth)
	}
	return checkLayer(k.layer)
}

// checkLayer says why a polynomial is not a layer. Nil stands for exp.
func checkLayer(layer []float64) error {
	switch {
	case layer == nil:
		return nil
	case len(layer) > maxDegree+1:
		return diag.Errorf("a layer's degree must be at most %d", maxDegree)
	case slices.Min(layer) < 0:
		return diag.Errorf("layer coefficient %v is negative: "+
			"only non-negative coefficients keep a kernel positive definite", slices.Min(layer))
	case len(layer) < 2 || slices.Max(layer[1:]) == 0:
		return diag.Errorf("a constant layer erases the kernel").Advise("give a positive coefficient after the first")
	}
	return nil
}
