//go:build !linux || race

package gram

import "unsafe"

// newSlab takes memory from the Go heap, where the race detector can watch it.
func newSlab(bytes int) []byte {
	const line = 64 // the alignment that simd.Ops.Stream needs
	slab := make([]byte, bytes+line)
	padding := -uintptr(unsafe.Pointer(&slab[0])) % line
	return slab[padding:][:bytes]
}

func populate([]byte) {}
func freeSlab([]byte) {}
