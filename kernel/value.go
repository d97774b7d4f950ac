package kernel

import "math"

// tower[n] is c_n = e_n(1), where e_0(t) = t and e_{n+1}(t) = exp(e_n(t)).
var tower = [MaxDepth]float64{1, math.E, 15.154262241479264, 3814279.1047602206}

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
	slope, v := 1.0, 1.0
	for n := range k.depth {
		if k.layer == nil {
			slope *= tower[n]
			continue
		}
		p, derivative := horner(k.layer, v)
		slope, v = slope*derivative*v/p, p
	}
	return slope
}

// LogDivisor returns log c_n, where the kernel is the paper's tower of
// exponentials divided by c_n. The paper's own value is thus exp(LogDivisor) times
// that of [Kernel.Eval]. It is 0 without exponential layers.
func (k Kernel) LogDivisor() float64 {
	if k.layer != nil || k.depth == 0 {
		return 0
	}
	return tower[k.depth-1]
}

// logValue returns log N_depth for exponential layers. It works in logarithms
// because N_n - 1 loses half its digits at depth 4.
func (k Kernel) logValue(t float64) float64 {
	log, first := -k.argument(t), 0
	if !k.base.ShiftInvariant() {
		// A dot product may have no logarithm, but N_1 = exp(N_0 - 1) does.
		log, first = k.baseValue(t)-1, 1
	}
	for _, c := range tower[first:k.depth] {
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
