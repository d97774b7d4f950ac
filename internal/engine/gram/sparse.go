package gram

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// addShared corrects a query's line of a block, which holds the rows' own terms, for
// the sparse columns in which both the query and a row of the panel are nonzero.
func (a *arithmetic[T]) addShared(line []T, p *panel[T], query rows.Row) {
	const lookUpsAtOnce = 64
	var buffer [lookUpsAtOnce]bucket[T]
	for from := 0; from < len(query.Values); from += len(buffer) {
		buckets := buffer[:min(len(buffer), len(query.Values)-from)]
		p.postings.lookUp(buckets, query, from)
		for j := range buckets {
			b := &buckets[j]
			if b.start == b.end {
				continue
			}
			y := a.coordinate(query.Values[from+j])
			rest := p.postings.entries[b.start+1 : b.end]
			if a.metric == simd.Absolute {
				addAbsolute(line, b.tag, y, b.first)
				addAbsolute(line, b.tag, y, rest...)
				continue
			}
			if a.metric == simd.Squared {
				y *= -2
			}
			addProducts(line, b.tag, y, b.first)
			addProducts(line, b.tag, y, rest...)
		}
	}
}

// addProducts adds x*y to the lane of each entry x that has the tag.
func addProducts[T simd.Float](line []T, tag uint32, y T, entries ...posting[T]) {
	lanes := uint(len(line))
	for ; len(entries) >= 4; entries = entries[4:] { // unrolled, as the loop costs more than its body
		a := uint(entries[0].key ^ tag)
		b := uint(entries[1].key ^ tag)
		c := uint(entries[2].key ^ tag)
		d := uint(entries[3].key ^ tag)
		if a >= lanes || b >= lanes || c >= lanes || d >= lanes {
			break
		}
		line[a] += entries[0].value * y
		line[b] += entries[1].value * y
		line[c] += entries[2].value * y
		line[d] += entries[3].value * y
	}
	for _, x := range entries {
		if lane := uint(x.key ^ tag); lane < lanes {
			line[lane] += x.value * y
		}
	}
}

// addAbsolute puts |x-y| in place of |x| + |y|, in the lane of each entry x that has the tag.
func addAbsolute[T simd.Float](line []T, tag uint32, y T, entries ...posting[T]) {
	for _, x := range entries {
		if lane := uint(x.key ^ tag); lane < uint(len(line)) {
			line[lane] += abs(x.value-y) - (abs(x.value) + abs(y))
		}
	}
}

func abs[T simd.Float](x T) T { return T(math.Abs(float64(x))) }

// repairDistances recomputes those in a query's line that are so far below the two
// rows' own terms that cancellation has taken their digits.
func (a *arithmetic[T]) repairDistances(line []T, p *panel[T], query rows.Row, term T) {
	const leastShare = 1e-4
	for i := range p.rows {
		sound := line[i] >= leastShare*(p.terms[i]+term) // false for NaN
		if !sound {
			line[i] = T(Distance(p.rows[i], query, a.metric == simd.Absolute))
		}
	}
}
