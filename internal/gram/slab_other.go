//go:build !linux || race

package gram

// newSlab takes memory from the Go heap, where the race detector can watch it.
func newSlab(bytes int) []byte { return make([]byte, bytes) }

func freeSlab([]byte) {}
