// Package rows stores rows of numbers, densely or sparsely. Package data gives
// its two types their public names, so helpers here are functions, not methods.
package rows

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/number"
)

// A Row is a vector of numbers, and zero wherever it holds none.
type Row struct {
	// Index holds the column of each value, from 0 and strictly increasing.
	// If it is nil, the row is dense: Values[i] is in column i.
	Index  []int32
	Values []float64
}

// All yields the column and value of each stored entry, in order.
func (r Row) All() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, v := range r.Values {
			if r.Index != nil {
				i = int(r.Index[i])
			}
			if !yield(i, v) {
				return
			}
		}
	}
}

// ColumnAt returns the column of a row's value. Past the last value, it is past every column.
func ColumnAt(r Row, at int) int {
	switch {
	case at == len(r.Values):
		return math.MaxInt
	case r.Index == nil:
		return at
	default:
		return int(r.Index[at])
	}
}

// At returns a row's value in a column.
func At(r Row, column int) float64 {
	if r.Index == nil && column < len(r.Values) {
		return r.Values[column]
	}
	if at, found := slices.BinarySearch(r.Index, int32(column)); found {
		return r.Values[at]
	}
	return 0
}

// Clear empties a sparse row, and keeps its memory.
func Clear(r *Row) {
	r.Index = r.Index[:0]
	r.Values = r.Values[:0]
}

// Push appends an entry to a sparse row, unless it is zero.
func Push(r *Row, column int, value float64) {
	if value != 0 {
		r.Index = append(r.Index, int32(column))
		r.Values = append(r.Values, value)
	}
}

// CheckRow says why r is not a row of finite numbers within the given columns.
func CheckRow(r Row, columns int) error {
	if r.Index != nil && len(r.Index) != len(r.Values) {
		return fmt.Errorf("%d indices for %d values", len(r.Index), len(r.Values))
	}
	if r.Index == nil && len(r.Values) <= columns && number.AllFinite(r.Values...) {
		return nil // the short way for a dense row
	}
	last := -1
	for j, v := range r.All() {
		switch {
		case j <= last || j >= columns:
			return fmt.Errorf("index %d is out of order or out of range", j)
		case !number.Finite(v):
			return fmt.Errorf("the value at index %d is %v", j, v)
		}
		last = j
	}
	return nil
}
