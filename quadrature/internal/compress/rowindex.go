package compress

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
)

// A rowIndex finds rows again although a text file has rounded them. They are
// sorted by a projection, in which equal rows are neighbours.
type rowIndex []indexedRow

type indexedRow struct {
	row        data.Row
	projection float64
}

func newRowIndex(rows []data.Row) rowIndex {
	index := make(rowIndex, len(rows))
	for i, row := range rows {
		index[i] = indexedRow{row: row, projection: project(row)}
	}
	slices.SortFunc(index, func(a, b indexedRow) int { return cmp.Compare(a.projection, b.projection) })
	return index
}

// project has coefficients of size at most 1, so two projections differ by at most the rows' L1 distance.
func project(row data.Row) (projection float64) {
	for k, v := range row.All() {
		projection += v * math.Sin(float64(k+1))
	}
	return projection
}

func (index rowIndex) has(row data.Row) bool { return index.hasAtLeast(1, row) }

// hasAtLeast reports whether the index holds a row so many times, which must be few.
func (index rowIndex) hasAtLeast(times int, row data.Row) bool {
	const window = 50 // more rows than this within the rounding differ in later digits
	tolerance := rounding(row)
	projection := project(row)
	at, _ := slices.BinarySearchFunc(index, projection, func(e indexedRow, projection float64) int {
		return cmp.Compare(e.projection, projection)
	})
	for _, e := range index[max(at-window, 0):min(at+window, len(index))] {
		if math.Abs(e.projection-projection) <= tolerance && sameRow(row, e.row) {
			times--
		}
		if times == 0 {
			return true
		}
	}
	return false
}

// sameRow reports whether two rows are equal but for rounding.
func sameRow(a, b data.Row) bool { return gram.Distance(a, b, true) <= rounding(a) }

// rounding returns the L1 distance by which a text file may have moved a row.
func rounding(row data.Row) float64 {
	const relative = 5e-6 // svm-scale writes six digits
	return relative * floats.Norm(row.Values, 1)
}

// unrepeated returns the rows that equal no other.
func unrepeated(rows []data.Row) []data.Row {
	index := newRowIndex(rows)
	return slices.DeleteFunc(slices.Clone(rows), func(row data.Row) bool { return index.hasAtLeast(2, row) })
}

// count returns how many of the rows are in the index.
func (index rowIndex) count(rows []data.Row) (found int) {
	for _, row := range rows {
		if index.has(row) {
			found++
		}
	}
	return found
}

// share returns the share of the rows that are in the index.
func (index rowIndex) share(rows []data.Row) float64 {
	return float64(index.count(rows)) / float64(max(len(rows), 1))
}
