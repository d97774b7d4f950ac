package quadrature

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
)

// A register numbers distinct rows in the order in which it meets them. The
// zero value is empty.
type register struct {
	rows   []data.Row
	byHash map[uint64]int32
	key    []byte
}

var hashSeed = maphash.MakeSeed()

// lookUp returns the number of an equal row, or else -1 and a free slot for it.
func (r *register) lookUp(row data.Row) (number int, slot uint64) {
	r.key = r.key[:0]
	for j, v := range row.All() {
		if v != 0 {
			r.key = binary.LittleEndian.AppendUint64(binary.AppendUvarint(r.key, uint64(j)), math.Float64bits(v))
		}
	}
	for slot = maphash.Bytes(hashSeed, r.key); ; slot++ {
		at, taken := r.byHash[slot]
		if !taken {
			return -1, slot
		}
		if gram.Distance(r.rows[at], row, true) == 0 {
			return int(at), slot
		}
	}
}

// enter returns a row's number, and whether it is new. The row must not change.
func (r *register) enter(row data.Row) (number int, isNew bool) {
	number, slot := r.lookUp(row)
	if number >= 0 {
		return number, false
	}
	if r.byHash == nil {
		r.byHash = map[uint64]int32{}
	}
	r.byHash[slot], r.rows = int32(len(r.rows)), append(r.rows, row)
	return len(r.rows) - 1, true
}

// distinctRows returns the first of each set of equal rows, among the given rows
// of x. For each of those, place has the index of its set.
func distinctRows(x *data.Matrix, rows []int) (first, place []int) {
	n, _ := x.Dims()
	seen := register{rows: make([]data.Row, 0, len(rows)), byHash: make(map[uint64]int32, len(rows))}
	place = make([]int, n)
	for _, i := range rows {
		var isNew bool
		if place[i], isNew = seen.enter(x.Row(i)); isNew {
			first = append(first, i)
		}
	}
	return first, place
}
