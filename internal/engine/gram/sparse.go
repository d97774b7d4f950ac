package gram

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// filledColumns returns the columns that are nonzero in a good share of the sample.
// Stored densely, they are faster, and can be centred.
func filledColumns(sample []rows.Row) (filled []int32) {
	// A sparse product costs as much as 25 dense ones, and comes up for
	// the square of the share of pairs.
	enough, counts := max(len(sample)/5+1, 2), map[int32]int{}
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

const mostPlaces = 1 << 18

// placesOf returns a table of the places in filled, up to the last or to column mostPlaces.
func placesOf(filled []int32) []int32 {
	if len(filled) == 0 {
		return nil
	}
	places := slices.Repeat([]int32{-1}, min(int(filled[len(filled)-1])+1, mostPlaces))
	for at, j := range filled {
		if int(j) < len(places) {
			places[j] = int32(at)
		}
	}
	return places
}

// addShared corrects dst, which holds the rows' own parts, for the columns in
// which both a row of the panel and the source are nonzero.
func (s *Space[T]) addShared(dst []T, p *Panel[T], source rows.Row, own T) {
	var buffer [64]bucket[T]
	for from := 0; from < len(source.Values); from += len(buffer) {
		buckets := buffer[:min(len(buffer), len(source.Values)-from)]
		p.postings.lookUp(buckets, source, from)
		for j := range buckets {
			b := &buckets[j]
			if b.start == b.end {
				continue
			}
			y, rest := s.coordinate(source.Values[from+j]), p.postings.entries[b.start+1:b.end]
			if s.metric == simd.Absolute {
				addAbsolute(dst, b.tag, y, b.first)
				addAbsolute(dst, b.tag, y, rest...)
				continue
			}
			if s.metric == simd.Squared {
				y *= -2
			}
			addProducts(dst, b.tag, y, b.first)
			addProducts(dst, b.tag, y, rest...)
		}
	}
	for i := 0; s.repair && i < len(p.rows); i++ {
		if sound := dst[i] >= 1e-4*(p.terms[i]+own); !sound { // NaN is not
			dst[i] = T(Distance(p.rows[i], source, s.metric == simd.Absolute))
		}
	}
}

func addProducts[T simd.Float](dst []T, tag uint32, y T, bucket ...posting[T]) {
	lanes := uint(len(dst))
	for ; len(bucket) >= 4; bucket = bucket[4:] { // as the loop costs more than its body
		a, b, c, d := uint(bucket[0].key^tag), uint(bucket[1].key^tag), uint(bucket[2].key^tag), uint(bucket[3].key^tag)
		if a >= lanes || b >= lanes || c >= lanes || d >= lanes {
			break
		}
		dst[a] += bucket[0].value * y
		dst[b] += bucket[1].value * y
		dst[c] += bucket[2].value * y
		dst[d] += bucket[3].value * y
	}
	for _, x := range bucket {
		if lane := uint(x.key ^ tag); lane < lanes {
			dst[lane] += x.value * y
		}
	}
}

func addAbsolute[T simd.Float](dst []T, tag uint32, y T, bucket ...posting[T]) {
	for _, x := range bucket {
		if lane := uint(x.key ^ tag); lane < uint(len(dst)) {
			dst[lane] += abs(x.value-y) - (abs(x.value) + abs(y))
		}
	}
}

// columnAt returns the column of a row's value.
func columnAt(r rows.Row, at int) int {
	if r.Index == nil {
		return at
	}
	return int(r.Index[at])
}

func abs[T simd.Float](x T) T { return T(math.Abs(float64(x))) }

// Distance returns the L1 distance or the squared distance of two rows, from
// the differences of their coordinates.
func Distance(a, b rows.Row, l1 bool) float64 {
	column := func(r rows.Row, at int) int {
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
