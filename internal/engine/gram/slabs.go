package gram

// slabBytes is the memory that a cache takes from the system at a time.
const slabBytes = 16 << 20

// hugePageBytes is the memory that the system clears at a time, at best.
const hugePageBytes = 2 << 20

// Slabs pass the memory of one source on to the next, as the system takes longer to
// hand out a page than a narrow kernel takes to fill it. The zero value is empty. Only
// one source may use it at a time, and Close releases it. A nil *Slabs keeps nothing.
type Slabs struct{ spare [][]byte }

// take returns memory with any contents, or nil if there is none.
func (s *Slabs) take(bytes int) []byte {
	if s == nil || len(s.spare) == 0 || bytes != slabBytes {
		return newSlab(bytes)
	}
	last := len(s.spare) - 1
	slab := s.spare[last]
	s.spare = s.spare[:last]
	return slab
}

// give keeps a whole slab for the next source, and frees a short one.
func (s *Slabs) give(slab []byte) {
	if s == nil || len(slab) != slabBytes {
		freeSlab(slab)
		return
	}
	s.spare = append(s.spare, slab)
}

// trim frees spare slabs until they take no more than the given bytes.
func (s *Slabs) trim(bytes int64) {
	for s != nil && int64(len(s.spare))*slabBytes > max(bytes, 0) {
		freeSlab(s.take(slabBytes))
	}
}

// Close returns the memory to the system.
func (s *Slabs) Close() { s.trim(0) }
