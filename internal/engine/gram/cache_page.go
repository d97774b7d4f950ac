package gram

import (
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A page holds one column's kernel values for one panel. It is a place in a cache's
// slabs, in kilobytes. As pointers, the pages would keep the garbage collector busy.
type page uint32

const (
	pageUnit    = 1 << 10
	unitsInSlab = slabBytes / pageUnit
	mostSlabs   = 1 << 32 / unitsInSlab

	densePageBytes  = pageUnit
	sparsePageBytes = 8 * pageUnit
)

func pageBytes(sparse bool) int {
	if sparse {
		return sparsePageBytes
	}
	return densePageBytes
}

// pageAt returns the page that starts at an offset, in bytes, into a slab.
func pageAt(slab, offset int) page { return page(slab)*unitsInSlab + page(offset/pageUnit) }

// pageMemory returns the rest of a slab, from one of its pages on.
func pageMemory(slabs [][]byte, p page) []byte { return slabs[p/unitsInSlab][p%unitsInSlab*pageUnit:] }

// pageValues returns the first n values of a page.
func pageValues[T simd.Float](slabs [][]byte, p page, n int) []T {
	start := &slabs[p/unitsInSlab][p%unitsInSlab*pageUnit]
	return unsafe.Slice((*T)(unsafe.Pointer(start)), n)
}
