package gram

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// activationPasses turns z = a.x + offset into the value of a neuron or a wave.
func activationPasses[T simd.Float](ops *simd.Ops[T], f Feature) *passes[T] {
	p := &passes[T]{ops: ops}
	switch f {
	case GaussianDerivative:
		const reach = 40 // beyond which the value is 0
		p.then(func(z []T) { ops.Clamp(z, -reach, reach) })
		p.then(gaussianDerivative(ops))
	case ReLU:
		p.then(func(z []T) { ops.Clamp(z, 0, T(math.Inf(1))) })
	case Tanh:
		p.tanh(1)
	case Sigmoid: // (1 + tanh(z/2)) / 2
		p.tanh(0.5)
		p.polynomial(0.5, 0.5)
	case Fourier:
		p.then(cosine[T])
	case Section: // which has no activation
	}
	return p
}

func cosine[T simd.Float](z []T) {
	for i, v := range z {
		z[i] = T(math.Cos(float64(v)))
	}
}

// gaussianDerivative returns the pass z = -z exp(-z^2/2). It keeps z on the
// stack a batch at a time, so that it allocates nothing.
func gaussianDerivative[T simd.Float](ops *simd.Ops[T]) func([]T) {
	const batchSize = 8 * simd.Strip
	square := []T{0, 0, 1}
	return func(z []T) {
		for from := 0; from < len(z); from += batchSize {
			batch := z[from:min(from+batchSize, len(z))]
			var before [batchSize]T
			copy(before[:], batch)
			ops.Polynomial(batch, square)
			ops.Exp2(batch, -math.Log2E/2)
			for i, v := range before[:len(batch)] {
				batch[i] *= -v
			}
		}
	}
}
