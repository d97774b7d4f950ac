// Package distinct finds equal rows, whether they are stored densely or sparsely.
package distinct

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A Set numbers distinct rows in the order in which they were added. The zero value is empty.
type Set struct {
	rows   []rows.Row
	byHash map[uint64]int32 // open addressing: a row whose hash is taken gets the next free one
	key    []byte           // scratch
}

var hashSeed = maphash.MakeSeed()

// Rows returns the distinct rows, by their numbers.
func (s *Set) Rows() []rows.Row { return s.rows }

// Has reports whether the set holds an equal row.
func (s *Set) Has(row rows.Row) bool {
	_, found := s.find(row)
	return found
}

// Add returns a row's number, and whether the row is new. The row must not change afterwards.
func (s *Set) Add(row rows.Row) (index int, isNew bool) {
	slot, found := s.find(row)
	if found {
		return int(s.byHash[slot]), false
	}
	if s.byHash == nil {
		s.byHash = map[uint64]int32{}
	}
	index = len(s.rows)
	s.byHash[slot] = int32(index)
	s.rows = append(s.rows, row)
	return index, true
}

// find returns the slot of an equal row, or else a free slot.
func (s *Set) find(row rows.Row) (slot uint64, found bool) {
	s.key = s.key[:0]
	for j, v := range row.All() {
		if v != 0 {
			s.key = binary.AppendUvarint(s.key, uint64(j))
			s.key = binary.LittleEndian.AppendUint64(s.key, math.Float64bits(v))
		}
	}
	for slot = maphash.Bytes(hashSeed, s.key); ; slot++ {
		index, taken := s.byHash[slot]
		if !taken || gram.Distance(s.rows[index], row, true) == 0 {
			return slot, taken
		}
	}
}

// Groups sorts the given rows of x into groups of equal rows. It returns the first
// row of each group, and the group of each given row.
func Groups(x *rows.Matrix, indices []int) (first, groupOf []int) {
	seen := Set{rows: make([]rows.Row, 0, len(indices)), byHash: make(map[uint64]int32, len(indices))}
	groupOf = make([]int, len(indices))
	for at, i := range indices {
		group, isNew := seen.Add(x.Row(i))
		groupOf[at] = group
		if isNew {
			first = append(first, i)
		}
	}
	return first, groupOf
}
