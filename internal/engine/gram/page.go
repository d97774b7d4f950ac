package gram

import (
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A page holds one source's kernel values for one panel. It is a place in a cache's
// slabs, in kilobytes. As pointers, the pages would keep the garbage collector busy.
type page uint32

const (
	pageUnit    = 1 << 10
	unitsInSlab = slabBytes / pageUnit
	mostSlabs   = 1 << 32 / unitsInSlab
)

func pageBytes(sparse bool) int {
	if sparse {
		return 8 * pageUnit
	}
	return pageUnit
}

func sizeOf[T simd.Float]() int { return int(unsafe.Sizeof(T(0))) }

// pageValues returns the first n values of a page.
func pageValues[T simd.Float](slabs [][]byte, p page, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&slabs[p/unitsInSlab][p%unitsInSlab*pageUnit])), n)
}
