package smo

import (
	"cmp"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestTopRowsAgreeWithSorting(t *testing.T) {
	const floor = 2
	rng := testkit.Rand(12)
	for size := 1; size < 40; size++ {
		var top topRows
		top.reset(size, floor)
		var want []int
		scores := make([]float64, 30)
		for row := range scores {
			scores[row] = float64(rng.IntN(10))
			if scores[row] > top.floor {
				top.add(row, scores[row])
			}
			if scores[row] > floor {
				want = append(want, row)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		want = want[:min(size, len(want))]
		slices.Sort(want)

		got := top.appendRows(nil)
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("the top %d of %v are %v, want %v", size, scores, got, want)
		}
	}
}
