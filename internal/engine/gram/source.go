package gram

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
)

// A Source is the kernel matrix of the training rows, which lie in groups such as
// classes. It is safe for concurrent use, and no result depends on its threads or memory.
type Source interface {
	// Open returns the matrix of some groups, whose rows it numbers from 0 in the order
	// of the groups. One goroutine may use it at a time, until it is released.
	Open(groups ...int) (k smo.Kernel, release func())
	// Multiply returns K v at some rows of the groups, which must rise, by row and
	// then by vector v. It works in float32 if the source has that.
	Multiply(ctx context.Context, at []int, vectors []Vector) ([]float64, error)
	// Block sets dst[a*simd.Pad(len(second))+b] to the float64 value for the training rows
	// first[a] and second[b], on the caller's goroutine. Each list has at most [MostBlockRows].
	Block(dst []float64, first, second []int)
	// HasSingle reports whether the matrices come in float32 too.
	HasSingle() bool
	// Close frees the kernel values. Every matrix must have been released.
	Close()
}

// MostBlockRows bounds the sides of a [Source.Block], which fit one panel.
const MostBlockRows = 128

// A Vector has weights on some of the training rows, in the order in which they are summed.
type Vector struct {
	Rows    []int
	Weights []float64
}

// LargestPair returns the number of rows in the two largest groups.
func LargestPair(groups [][]int) int {
	sizes := make([]int, len(groups))
	for g, rows := range groups {
		sizes[g] = len(rows)
	}
	slices.Sort(sizes)
	total := 0
	for _, size := range sizes[max(len(sizes)-2, 0):] {
		total += size
	}
	return total
}
