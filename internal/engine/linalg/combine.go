package linalg

import "github.com/kernwright/kernwright/internal/engine/simd"

// PrefetchStreams is about as many vectors as a processor reads ahead at once.
const PrefetchStreams = 12

// AddCombination adds weights[j] * vectors[j] to dst, in order of j. The length
// of dst is a multiple of [simd.Strip], and no vector is shorter.
func AddCombination[T simd.Float](ops *simd.Ops[T], dst []float64, vectors [][]T, weights []float64) {
	for from := 0; from < len(vectors); from += PrefetchStreams {
		to := min(from+PrefetchStreams, len(vectors))
		ops.Accumulate(dst, vectors[from:to], weights[from:])
	}
}
