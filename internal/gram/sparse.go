package gram

import (
	"math"
	"math/bits"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/simd"
)

// postings list, for each sparse column, the rows of a panel that are nonzero in it.
// Comparing a row with the panel then costs only the entries that they share.
type postings[T simd.Float] struct {
	table   []span // an open hash table, so that its size is not set by the largest index
	shift   int
	entries []posting[T]
}

type span struct {
	key        uint32 // the column plus one; 0 marks an empty slot
	start, end int32
}

type posting[T simd.Float] struct {
	lane  int32
	value T
}

func (p *postings[T]) build(s *Space[T], rows []data.Row, columns int) {
	entries := 0
	for _, row := range rows {
		entries += len(row.Values)
	}
	slots := bits.Len(uint(min(entries, columns)*3/2 + 1))
	p.table, p.shift = resize(p.table, 1<<slots), 32-slots
	clear(p.table)
	for _, row := range rows {
		for k := range row.All() {
			if _, dense := s.place(k); !dense {
				slot := p.slot(k)
				slot.key = uint32(k) + 1
				slot.end++
			}
		}
	}
	var total int32
	for i := range p.table {
		slot := &p.table[i]
		count := slot.end
		slot.start, slot.end = total, total
		total += count
	}
	p.entries = resize(p.entries, entries)
	for lane, row := range rows {
		for k, v := range row.All() {
			if slot := p.slot(k); slot.key != 0 {
				p.entries[slot.end] = posting[T]{int32(lane), s.coordinate(v)}
				slot.end++
			}
		}
	}
}

// slot returns the column's place in the table, or the empty one that it would take.
func (p *postings[T]) slot(column int) *span {
	const golden = 0x9e3779b1
	key, mask := uint32(column)+1, uint32(len(p.table)-1)
	for i := key * golden >> p.shift; ; i = (i + 1) & mask {
		if slot := &p.table[i]; slot.key == key || slot.key == 0 {
			return slot
		}
	}
}

// addShared corrects dst, which holds the rows' own parts, for the columns in
// which both a row of the panel and the source are nonzero.
func (s *Space[T]) addShared(dst []T, p *Panel[T], source data.Row, own T) {
	for k, v := range source.All() {
		slot, y := p.postings.slot(k), s.coordinate(v)
		shared := p.postings.entries[slot.start:slot.end]
		if s.metric == simd.Absolute {
			for _, x := range shared {
				dst[x.lane] += abs(x.value-y) - (abs(x.value) + abs(y))
			}
			continue
		}
		if s.metric == simd.Squared {
			y *= -2
		}
		for _, x := range shared {
			dst[x.lane] += x.value * y
		}
	}
	for i := 0; s.repair && i < len(p.rows); i++ {
		if sound := dst[i] >= 1e-4*(p.terms[i]+own); !sound { // NaN is not
			dst[i] = T(Distance(p.rows[i], source, s.metric == simd.Absolute))
		}
	}
}

func abs[T simd.Float](x T) T { return T(math.Abs(float64(x))) }

// Distance returns the L1 distance or the squared distance of two rows, from
// the differences of their coordinates.
func Distance(a, b data.Row, l1 bool) float64 {
	column := func(r data.Row, at int) int {
		switch {
		case at == len(r.Values):
			return math.MaxInt
		case r.Index == nil:
			return at
		}
		return int(r.Index[at])
	}
	var sum float64
	for i, j := 0, 0; i < len(a.Values) || j < len(b.Values); {
		var difference float64
		ka, kb := column(a, i), column(b, j)
		if ka <= kb {
			difference, i = a.Values[i], i+1
		}
		if kb <= ka {
			difference, j = difference-b.Values[j], j+1
		}
		sum += size(l1, difference)
	}
	return sum
}
