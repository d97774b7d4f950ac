//go:build !linux || race

package gram

import "unsafe"

// newSlab takes memory from the Go heap, where the race detector can watch it.
func newSlab(bytes int) []byte {
	const line = 64 // as simd.Ops.Stream needs
	slab := make([]byte, bytes+line)
	return slab[-uintptr(unsafe.Pointer(&slab[0]))%line:][:bytes]
}

func freeSlab([]byte) {}
