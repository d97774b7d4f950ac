package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
)

// WithoutSeparateDates ignores each column whose dates in one of two tables end
// before those in the other begin, unless it is kept.
func WithoutSeparateDates(a, b *data.Dataset) ([]*data.Dataset, diag.Notes) {
	pair, notes := dataset.Pair{inner(a), inner(b)}.WithoutSeparateDates()
	return []*data.Dataset{public(pair[0]), public(pair[1])}, notes
}

// SortedRuns returns, for each column by which d is sorted, the rows at which its value
// changes. Dates and counters are no such columns: they tell the order in which rows arose.
func SortedRuns(d *data.Dataset) [][]int { return inner(d).SortedRuns() }
