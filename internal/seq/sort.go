package seq

import (
	"cmp"
	"slices"
)

// SortByIndex puts a sparse vector's entries in order of index, in place.
// Entries with the same index keep their order.
func SortByIndex(index []int32, values []float64) {
	if slices.IsSorted(index) {
		return
	}
	type entry struct {
		index int32
		value float64
	}
	entries := make([]entry, len(index))
	for i := range entries {
		entries[i] = entry{index: index[i], value: values[i]}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
	for i, e := range entries {
		index[i], values[i] = e.index, e.value
	}
}
