package gram

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// Activation is [Feature].
type Activation = Feature

// Cosine is [Fourier].
const Cosine = Fourier

// Neurons returns the float64 arithmetic of neurons whose slopes are the rows of
// x. Their offsets go in by [Sources.Shift] or [Panel.Shift].
func Neurons(isa simd.ISA, a Activation, x *rows.Matrix) *Space[float64] {
	s := Measure(isa, linear, x).Double()
	s.passes = activationPasses(s.ops, a)
	return s
}

// Shift adds an offset to each source's dot products.
func (src *Sources[T]) Shift(offsets []float64) { shift(src.terms, offsets) }

// Shift adds an offset to each row's dot products.
func (p *Panel[T]) Shift(offsets []float64) { shift(p.terms, offsets) }

func shift[T simd.Float](terms []T, offsets []float64) {
	for i, offset := range offsets {
		terms[i] += T(offset)
	}
}

// Profile returns the map, in place, from a distance or dot product to a
// feature's value: the activation, or without one the kernel at the given rate.
func Profile[T simd.Float](ops *simd.Ops[T], a Activation, k kernel.Kernel, rate float64) func([]T) {
	if a != Section {
		return activationPasses(ops, a).apply
	}
	return exactPasses(ops, k, rate).apply
}

func activationPasses[T simd.Float](ops *simd.Ops[T], a Activation) *passes[T] {
	p := &passes[T]{ops: ops}
	switch a {
	case GaussianDerivative:
		p.then(func(z []T) { ops.Clamp(z, -40, 40) }) // beyond which it is 0
		p.then(gaussianDerivative(ops))
	case ReLU:
		p.then(func(z []T) { ops.Clamp(z, 0, T(math.Inf(1))) })
	case Tanh: // e / (e + 2) for e = exp(2z) - 1
		p.expm1(2)
		p.saturate(2)
	case Sigmoid: // (1 + tanh(z/2)) / 2
		p.expm1(1)
		p.saturate(2)
		p.polynomial(0.5, 0.5)
	case Cosine:
		p.then(func(z []T) {
			for i, v := range z {
				z[i] = T(math.Cos(float64(v)))
			}
		})
	case Section:
	}
	return p
}

// gaussianDerivative returns the pass z = -z exp(-z^2/2). It keeps z on the
// stack a piece at a time, so that it allocates nothing.
func gaussianDerivative[T simd.Float](ops *simd.Ops[T]) func([]T) {
	square := []T{0, 0, 1}
	return func(z []T) {
		for piece := range slices.Chunk(z, 8*simd.Strip) {
			var before [8 * simd.Strip]T
			copy(before[:], piece)
			ops.Polynomial(piece, square)
			ops.Exp2(piece, -math.Log2E/2)
			for i, v := range before[:len(piece)] {
				piece[i] *= -v
			}
		}
	}
}
