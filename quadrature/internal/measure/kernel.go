package measure

import (
	"math/cmplx"

	"github.com/kernwright/kernwright/kernel"
)

// A Kernel is a function of two points: a kernel K(v, w), or a feature phi(x; v).
type Kernel interface {
	Eval(a, b []float64) complex128
}

// A Func is a [Kernel] given by its formula.
type Func func(a, b []float64) complex128

// Eval calls f.
func (f Func) Eval(a, b []float64) complex128 { return f(a, b) }

// Real is a hierarchical kernel, with its rate, as a [Kernel]. Sums over it run on vector instructions.
type Real struct{ Kernel kernel.Kernel }

// Eval returns NaN unless the points have the same length.
func (r Real) Eval(v, w []float64) complex128 {
	if len(v) != len(w) {
		return cmplx.NaN()
	}
	return complex(r.Kernel.Eval(v, w), 0)
}

// A Target is a measure that is known by its embedding under a kernel.
type Target struct {
	Kernel Kernel
	// Embedding returns the components of t(v), the integral of K(v, .).
	Embedding func(v []float64) []complex128
	// SquaredNorm returns the target's inner product with itself. It is nil if that is not known.
	SquaredNorm func() float64
	// Known is the measure itself, if its atoms are known.
	Known *Measure
}

// AsTarget returns m as a target under k, without its norm.
func (m *Measure) AsTarget(k Kernel) Target {
	return Target{
		Kernel:    k,
		Embedding: func(v []float64) []complex128 { return m.Eval(k, v) },
		Known:     m,
	}
}
