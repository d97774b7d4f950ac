//go:build !race

package gram

import "golang.org/x/sys/unix"

// newSlab returns memory from outside the Go heap, or nil if there is none. On
// the heap, a large cache would let as much garbage pile up beside it.
func newSlab(bytes int) []byte {
	slab, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // only a hint
	return slab
}

// populate has the system supply part of a slab now. It changes no contents.
func populate(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE) // an older system waits for the first write
}

func freeSlab(slab []byte) {
	_ = unix.Munmap(slab) // fails only for memory that Mmap did not return
}
