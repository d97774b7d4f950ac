package gram

import (
	"math/bits"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// postings list, for each sparse column, the rows of a panel that are nonzero in it.
// Comparing a row with the panel then costs only the entries that they share.
//
// So that the largest index does not set their size, columns may share a bucket. The
// low bits of a column pick the bucket, and the others, its tag, go with each entry.
type postings[T simd.Float] struct {
	bits    int
	starts  []int32 // of each bucket in entries, and the end
	entries []posting[T]
}

// A posting's key is its tag and its lane. Without its own tag, it is past every lane.
type posting[T simd.Float] struct {
	key   uint32
	value T
}

const (
	laneBits  = 11           // hold the rows of a sparse panel
	leastBits = laneBits - 1 // leave room in a key for the rest of a 31-bit column
)

func (p *postings[T]) split(column int) (bucket, tag uint32) {
	const golden = 0x9e3779b1 // scatters columns that lie a power of two apart
	high := uint32(column) >> p.bits
	return (uint32(column) + high*golden) & (1<<p.bits - 1), high << laneBits
}

func (p *postings[T]) build(s *Space[T], rows []rows.Row, columns int) {
	entries := 0
	for _, row := range rows {
		entries += len(row.Values)
	}
	p.bits = max(leastBits, bits.Len(uint(min(entries, columns))))
	p.starts = resize(p.starts, 1<<p.bits+1)
	clear(p.starts)
	for _, row := range rows {
		for k := range row.All() {
			if _, dense := s.place(k); !dense {
				bucket, _ := p.split(k)
				p.starts[bucket]++
			}
		}
	}
	var total int32
	for bucket, count := range p.starts {
		total += count
		p.starts[bucket] = total // for now its end
	}
	p.entries = resize(p.entries, int(total)+1) // an empty bucket at the end has a first entry too
	for lane, row := range rows {
		for k, v := range row.All() {
			if _, dense := s.place(k); !dense {
				bucket, tag := p.split(k)
				p.starts[bucket]--
				p.entries[p.starts[bucket]] = posting[T]{tag | uint32(lane), s.coordinate(v)}
			}
		}
	}
}

// A bucket is where to look for a column with the given tag.
type bucket[T simd.Float] struct {
	tag        uint32
	start, end int32
	first      posting[T]
}

// lookUp finds the buckets of a run of the source's columns. Nearly every read misses
// the cache, so it fetches each first entry too, in loops whose misses can overlap.
func (p *postings[T]) lookUp(buckets []bucket[T], source rows.Row, from int) {
	for j := range buckets {
		at, tag := p.split(columnAt(source, from+j))
		buckets[j].tag, buckets[j].start, buckets[j].end = tag, p.starts[at], p.starts[at+1]
	}
	for j := range buckets {
		buckets[j].first = p.entries[buckets[j].start]
	}
}
