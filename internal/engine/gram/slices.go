package gram

import (
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// chunks cut the numbers up to total into ranges of one size, of which the last may be short.
type chunks struct{ total, size int }

func (c chunks) count() int { return (c.total + c.size - 1) / c.size }

func (c chunks) bounds(chunk int) (from, to int) {
	return chunk * c.size, min((chunk+1)*c.size, c.total)
}

// resize returns a slice of n elements, in x's memory if that is enough.
func resize[E any](x []E, n int) []E {
	if cap(x) < n {
		return make([]E, n)
	}
	return x[:n]
}

// appendPicked appends the values at the given indices to dst.
func appendPicked[E any](dst, values []E, indices []int) []E {
	for _, i := range indices {
		dst = append(dst, values[i])
	}
	return dst
}

// zeros returns n vectors of one length.
func zeros(n, length int) [][]float64 {
	vectors := make([][]float64, n)
	for i := range vectors {
		vectors[i] = make([]float64, length)
	}
	return vectors
}

func sizeOf[T simd.Float]() int { return int(unsafe.Sizeof(T(0))) }

// singles is for generic code that only the float32 arithmetic reaches.
func singles[T simd.Float](x []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}
