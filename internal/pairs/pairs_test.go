package pairs_test

import (
	"testing"

	"github.com/kernwright/kernwright/internal/pairs"
)

func TestIndexCountsThePairsInOrder(t *testing.T) {
	const k = 5
	want := 0
	for a := range k {
		for b := a + 1; b < k; b, want = b+1, want+1 {
			if got, swapped := pairs.Index(a, b, k), pairs.Index(b, a, k); got != want || swapped != want {
				t.Errorf("(%d,%d) is at %d, and swapped at %d; want %d", a, b, got, swapped, want)
			}
		}
	}
}
