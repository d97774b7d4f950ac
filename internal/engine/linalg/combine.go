package linalg

import "github.com/kernwright/kernwright/internal/engine/simd"

// prefetchStreams is about as many vectors as a processor reads ahead at once.
const prefetchStreams = 12

// AddCombination adds weights[j] * vectors[j] to dst, in order of j. The length
// of dst is a multiple of [simd.Strip], and no vector is shorter.
func AddCombination[T simd.Float](ops *simd.Ops[T], dst []float64, vectors [][]T, weights []float64) {
	for from := 0; from < len(vectors); from += prefetchStreams {
		to := min(from+prefetchStreams, len(vectors))
		ops.Accumulate(dst, vectors[from:to], weights[from:])
	}
}
