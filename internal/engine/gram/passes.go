package gram

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// passes turn a block of distances or dot products into kernel values, in
// place. The block stays in the first-level cache from one to the next.
type passes[T simd.Float] struct {
	ops   *simd.Ops[T]
	steps []func(x []T)
}

func (p *passes[T]) apply(x []T) {
	for _, step := range p.steps {
		step(x)
	}
}

func (p *passes[T]) then(step func(x []T)) { p.steps = append(p.steps, step) }

// after returns the passes for values that must first be multiplied by a factor.
func (p *passes[T]) after(factor float64) *passes[T] {
	q := &passes[T]{ops: p.ops}
	q.polynomial(0, factor)
	q.then(p.apply)
	return q
}

// exp appends x = exp(a x).
func (p *passes[T]) exp(a float64) { p.then(func(x []T) { p.ops.Exp2(x, T(a*math.Log2E)) }) }

// expm1 appends x = exp(a x) - 1.
func (p *passes[T]) expm1(a float64) { p.then(func(x []T) { p.ops.Exp2m1(x, T(a*math.Log2E)) }) }

// saturate appends x = x / (x + half).
func (p *passes[T]) saturate(half T) { p.then(func(x []T) { p.ops.Saturate(x, half) }) }

// polynomial appends the polynomial with the given coefficients, from the constant up.
func (p *passes[T]) polynomial(coefficients ...float64) {
	c := make([]T, len(coefficients))
	for i, v := range coefficients {
		c[i] = T(v)
	}
	p.then(func(x []T) { p.ops.Polynomial(x, c) })
}

// exactPasses follows the definition of k, at the given rate.
func exactPasses[T simd.Float](ops *simd.Ops[T], k kernel.Kernel, rate float64) *passes[T] {
	p := &passes[T]{ops: ops}
	layer := k.Layer()
	var constants []float64 // c_n in N_{n+1} = exp(c_n (N_n - 1)), which is log c_{n+1}
	for n := 0; layer == nil && n < k.Depth(); n++ {
		lower, _ := k.WithDepth(n + 1) // k's own depth is valid, so this is too
		constants = append(constants, lower.LogDivisor())
	}

	// From here to the last exp, the block times factor is log N_n.
	factor := -rate
	if k.Base() == kernel.L2 {
		p.then(ops.Sqrt)
	}
	if !k.Base().ShiftInvariant() {
		p.dotProductBase(k, rate)
		if len(constants) > 0 {
			p.polynomial(-1, 1)
			factor, constants = 1, constants[1:]
		}
	}
	for _, c := range constants {
		p.expm1(factor)
		factor = c
	}
	if k.Base().ShiftInvariant() || layer == nil && k.Depth() > 0 {
		p.exp(factor)
	}

	for n := 0; layer != nil && n < k.Depth(); n++ {
		p.polynomial(layer...)
	}
	return p
}

func (p *passes[T]) dotProductBase(k kernel.Kernel, rate float64) {
	if rate != 1 || k.Offset() != 0 {
		p.polynomial(k.Offset(), rate)
	}
	if k.Base() == kernel.Poly {
		p.polynomial(append(make([]float64, k.Degree()), 1)...)
	}
	if k.Base() == kernel.Sigmoid {
		// tanh x = e / (e + 2) for e = exp(2x) - 1.
		p.expm1(2)
		p.saturate(2)
	}
}

// Minimax fits that make depth nearly free in float32. With s the base's
// exponent, depths 1 and 2 are polynomials in exp(-s). The logarithm of depth 3
// is one in z / (z + 50), where z = slope * s, fitted to the error in the value.
// Depth 4 is exp(-z) to 8e-8. TestFastPassesMatchTheKernel bounds the errors.
var (
	depth1Fit = []float64{0.367879456, 0.367878014, 0.183962135, 0.0611816882, 0.0156931882, 0.00255460116, 0.00085090213}
	depth2Fit = []float64{
		0.17937414, 0.179359935, 0.179911594, 0.141536589, 0.171941605, -0.182818345,
		0.747666172, -1.13868336, 1.2291183, -0.706705371, 0.199298677,
	}
	depth3Fit = []float64{0, -49.9999962, 93.1742325, -116.006607, 107.829704, -76.8551788, 41.8684006, -12.4516563}
)

// fastPasses serves float32 coordinates, which already carry the rate and slope.
func fastPasses(ops *simd.Ops[float32], k kernel.Kernel) *passes[float32] {
	if !k.Base().ShiftInvariant() || k.Layer() != nil || k.Depth() == 0 {
		return exactPasses(ops, k, 1/k.Slope())
	}
	p := &passes[float32]{ops: ops}
	if k.Base() == kernel.L2 {
		p.then(ops.Sqrt)
	}
	switch k.Depth() {
	case 1:
		p.exp(-1 / k.Slope())
		p.polynomial(depth1Fit...)
	case 2:
		p.exp(-1 / k.Slope())
		p.polynomial(depth2Fit...)
	case 3:
		p.saturate(50)
		p.polynomial(depth3Fit...)
		p.exp(1)
	default:
		p.exp(-1)
	}
	return p
}
