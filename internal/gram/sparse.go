package gram

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/simd"
)

// filledColumns returns the columns that are nonzero in a good share of the sample.
// Stored densely, they are faster, and can be centred.
func filledColumns(sample []data.Row) (filled []int32) {
	// A sparse product costs as much as some hundred dense ones, and comes up for
	// the square of the share of pairs.
	enough, counts := max(len(sample)/10+1, 2), map[int32]int{}
	for _, row := range sample {
		for _, j := range row.Index {
			if counts[j]++; counts[j] == enough {
				filled = append(filled, j)
			}
		}
	}
	slices.Sort(filled)
	return filled
}

// placesOf returns a table of the places in filled, as far as one is small.
func placesOf(filled []int32) []int32 {
	if len(filled) == 0 {
		return nil
	}
	places := slices.Repeat([]int32{-1}, min(int(filled[len(filled)-1])+1, 1<<18))
	for at, j := range filled {
		if int(j) < len(places) {
			places[j] = int32(at)
		}
	}
	return places
}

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
	p.entries = resize(p.entries, int(total)+1) // an empty span at the end has a first entry too
	for lane, row := range rows {
		for k, v := range row.All() {
			if slot := p.slot(k); slot.key != 0 {
				p.entries[slot.end] = posting[T]{int32(lane), s.coordinate(v)}
				slot.end++
			}
		}
	}
}

// home is where the search for a column starts.
func (p *postings[T]) home(column int) uint32 {
	const golden = 0x9e3779b1
	return (uint32(column) + 1) * golden >> p.shift
}

// slot returns the column's place in the table, or the empty one that it would take.
func (p *postings[T]) slot(column int) *span {
	key, mask := uint32(column)+1, uint32(len(p.table)-1)
	for i := p.home(column); ; i = (i + 1) & mask {
		if slot := &p.table[i]; slot.key == key || slot.key == 0 {
			return slot
		}
	}
}

// A lookUp is one of a source's entries, on its way to the panel's entries in that column.
type lookUp[T simd.Float] struct {
	span
	first posting[T]
}

// lookUp finds a run of the source's columns. Nearly every read misses the cache, so
// each stage takes all the columns in turn, which lets the misses overlap.
func (p *postings[T]) lookUp(found []lookUp[T], source data.Row, from int) {
	for j := range found {
		found[j].span = p.table[p.home(columnAt(source, from+j))]
	}
	for j := range found {
		if column := columnAt(source, from+j); found[j].key != uint32(column)+1 {
			found[j].span = *p.slot(column)
		}
	}
	for j := range found {
		found[j].first = p.entries[found[j].start]
	}
}

// addShared corrects dst, which holds the rows' own parts, for the columns in
// which both a row of the panel and the source are nonzero.
func (s *Space[T]) addShared(dst []T, p *Panel[T], source data.Row, own T) {
	var buffer [64]lookUp[T]
	for from := 0; from < len(source.Values); from += len(buffer) {
		found := buffer[:min(len(buffer), len(source.Values)-from)]
		p.postings.lookUp(found, source, from)
		for j, f := range found {
			if f.start == f.end {
				continue
			}
			y, rest := s.coordinate(source.Values[from+j]), p.postings.entries[f.start+1:f.end]
			if s.metric == simd.Absolute {
				addAbsolute(dst, y, f.first)
				addAbsolute(dst, y, rest...)
				continue
			}
			if s.metric == simd.Squared {
				y *= -2
			}
			addProducts(dst, y, f.first)
			addProducts(dst, y, rest...)
		}
	}
	for i := 0; s.repair && i < len(p.rows); i++ {
		if sound := dst[i] >= 1e-4*(p.terms[i]+own); !sound { // NaN is not
			dst[i] = T(Distance(p.rows[i], source, s.metric == simd.Absolute))
		}
	}
}

func addProducts[T simd.Float](dst []T, y T, shared ...posting[T]) {
	for _, x := range shared {
		dst[x.lane] += x.value * y
	}
}

func addAbsolute[T simd.Float](dst []T, y T, shared ...posting[T]) {
	for _, x := range shared {
		dst[x.lane] += abs(x.value-y) - (abs(x.value) + abs(y))
	}
}

// columnAt returns the column of a row's value.
func columnAt(r data.Row, at int) int {
	if r.Index == nil {
		return at
	}
	return int(r.Index[at])
}

func abs[T simd.Float](x T) T { return T(math.Abs(float64(x))) }

// Distance returns the L1 distance or the squared distance of two rows, from
// the differences of their coordinates.
func Distance(a, b data.Row, l1 bool) float64 {
	column := func(r data.Row, at int) int {
		if at == len(r.Values) {
			return math.MaxInt
		}
		return columnAt(r, at)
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
