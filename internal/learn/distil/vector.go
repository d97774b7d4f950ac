package distil

import "github.com/kernwright/kernwright/internal/engine/simd"

// dot adds its terms in order, unlike gonum's, and serves both precisions.
func dot[T simd.Float](a, b []T) (total T) {
	b = b[:len(a)]
	for i, v := range a {
		total += v * b[i]
	}
	return total
}

func convert[To, From simd.Float](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}

func toFloat64[T simd.Float](x []T) []float64 {
	converted := make([]float64, len(x))
	convert(converted, x)
	return converted
}
