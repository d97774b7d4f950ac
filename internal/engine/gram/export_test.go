package gram

// CachedBytes returns the memory that a source has taken for kernel values.
func CachedBytes(s Source) int64 {
	var bytes int64
	for _, slab := range cachedOf(s).cache.slabs {
		bytes += int64(len(slab))
	}
	return bytes
}

// ReadsTable reports whether a source takes its float32 distances from a table.
func ReadsTable(s Source) bool { return cachedOf(s).single.arithmetic.table != nil }

func cachedOf(s Source) *cachedSource {
	if linear, ok := s.(*linearSource); ok {
		return linear.cachedSource
	}
	return s.(*cachedSource)
}
