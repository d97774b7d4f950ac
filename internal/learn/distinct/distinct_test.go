package distinct

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

func TestStorageDoesNotMatter(t *testing.T) {
	var set Set
	set.Add(rows.Row{Values: []float64{0, 2, 0}})
	for _, same := range []rows.Row{
		{Values: []float64{math.Copysign(0, -1), 2, 0}},
		{Index: []int32{1}, Values: []float64{2}},
		{Index: []int32{1, 2}, Values: []float64{2, 0}},
	} {
		if !set.Has(same) {
			t.Errorf("%v was not found", same)
		}
	}
	for _, other := range [][]float64{{2, 0, 0}, {0, math.Nextafter(2, 3), 0}, {0, 2, 1e-300}} {
		if set.Has(rows.Row{Values: other}) {
			t.Errorf("%v was found", other)
		}
	}
}

func TestGroups(t *testing.T) {
	x := rows.Dense(6, 1, []float64{5, 7, 5, 9, 7, 5})
	first, groupOf := Groups(x, []int{4, 2, 1, 5, 3})
	if !slices.Equal(first, []int{4, 2, 3}) || !slices.Equal(groupOf, []int{0, 1, 0, 1, 2}) {
		t.Errorf("got the first rows %v, and the groups %v", first, groupOf)
	}
}
