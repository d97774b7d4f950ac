package kernel

import (
	"math"

	"github.com/kernwright/kernwright/internal/tower"
)

// Eval returns the kernel's value for two rows. A shorter row is padded with zeros.
func (k Kernel) Eval(x, y []float64) float64 {
	if len(x) < len(y) {
		x, y = y, x
	}
	var t float64
	for i, a := range x {
		var b float64
		if i < len(y) {
			b = y[i]
		}
		switch k.base {
		case Gaussian, L2:
			t += (a - b) * (a - b)
		case L1:
			t += math.Abs(a - b)
		default:
			t += a * b
		}
	}
	return k.At(t)
}

// At returns the kernel's value from t, which is |x-y|^2 for [Gaussian] and
// [L2], |x-y|_1 for [L1], and x.y for the others.
//
// From the base's value N_0, an exponential layer gives N_{n+1} = exp(c_n (N_n - 1)),
// which is the tower e_n(N_0) divided by c_n = e_n(1). A polynomial layer P gives
// N_{n+1} = P(N_n). Over a dot product the result can overflow to +Inf.
func (k Kernel) At(t float64) float64 {
	if k.layer == nil && (k.depth > 0 || k.base.ShiftInvariant()) {
		return math.Exp(k.logValue(t))
	}
	v := k.baseValue(t)
	for range k.depth {
		v, _ = horner(k.layer, v)
	}
	return v
}

// Slope returns how much faster than its base the kernel falls near distance 0.
// Dividing a rate by it makes depths comparable. It is 1 for a dot product.
func (k Kernel) Slope() float64 {
	if !k.base.ShiftInvariant() {
		return 1
	}
	slope := 1.0
	if k.layer == nil {
		for _, c := range tower.Constants(k.depth) {
			slope *= c
		}
		return slope
	}
	diagonal := 1.0
	for range k.depth {
		next, derivative := horner(k.layer, diagonal)
		slope = slope * derivative * diagonal / next
		diagonal = next
	}
	return slope
}

// logValue returns log N_depth for exponential layers. It works in logarithms
// because N_n - 1 loses half its digits at depth 4.
func (k Kernel) logValue(t float64) float64 {
	constants := tower.Constants(k.depth)
	log := -k.argument(t)
	if !k.base.ShiftInvariant() {
		// A dot product may have no logarithm, but N_1 = exp(N_0 - 1) does.
		log = k.baseValue(t) - 1
		constants = constants[1:]
	}
	for _, c := range constants {
		log = c * math.Expm1(log)
	}
	return log
}

// argument returns the distance or dot product after the rate and offset.
func (k Kernel) argument(t float64) float64 {
	if k.base == L2 {
		t = math.Sqrt(t)
	}
	if k.rate != 0 {
		t *= k.rate
	}
	return t + k.offset
}

func (k Kernel) baseValue(t float64) float64 {
	s := k.argument(t)
	switch k.base {
	case Poly:
		return math.Pow(s, float64(k.degree))
	case Linear, Precomputed:
		return s
	case Sigmoid:
		return math.Tanh(s)
	default:
		return math.Exp(-s)
	}
}

// horner evaluates a polynomial and its derivative.
func horner(coefficients []float64, x float64) (p, derivative float64) {
	last := len(coefficients) - 1
	p = coefficients[last]
	for i := last - 1; i >= 0; i-- {
		derivative = derivative*x + p
		p = p*x + coefficients[i]
	}
	return p, derivative
}
