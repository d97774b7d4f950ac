package smo

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestRankingAgreesWithSorting(t *testing.T) {
	const n = 300
	rng := testkit.Rand(30)
	var r ranking
	for _, places := range []int{0, 1, 20, n} {
		var want []int
		var ways [2][]int
		scores := make([]float64, n)
		r.reset(n)
		for i := range n {
			scores[i] = math.Pow(1.2, float64(rng.IntN(80)-40)) // with many ties
			switch kind := rng.IntN(3); kind {
			case 2:
				r.set(i, certain)
				want = append(want, i)
			default:
				r.set(i, gradeOf(kind, scores[i]))
				ways[kind] = append(ways[kind], i)
			}
		}
		for _, rows := range ways {
			slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
			want = append(want, rows[:min(places, len(rows))]...)
		}
		slices.Sort(want)
		if got := r.appendBest(nil, seq.Range(0, n), places); !slices.Equal(got, want) {
			t.Errorf("%d places went to %v, not %v", places, got, want)
		}
	}
}
