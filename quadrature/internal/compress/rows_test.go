package compress

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestNeighboursMatchSortingByDistance(t *testing.T) {
	for _, n := range []int{2, 300} {
		rng := testkit.Rand(1)
		x := testkit.Matrix(rng, n, 5, 1)
		neighbours := testkit.Must(findNeighbours(t.Context(), x, rng.Perm(n), nearNeighbours, 2))
		for row, got := range neighbours {
			distance := func(other int) float64 { return floats.Distance(x.Row(row).Values, x.Row(other).Values, 2) }
			byDistance := rng.Perm(n)
			slices.SortFunc(byDistance, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
			if want := byDistance[1:min(n, 9)]; !slices.Equal(got, want) {
				t.Fatalf("row %d of %d has the neighbours %v, want %v", row, n, got, want)
			}
		}
	}
}

func TestRowIndexFindsRoundedRowsAndNoOthers(t *testing.T) {
	rng := testkit.Rand(2)
	known := rows.Views(testkit.Matrix(rng, 500, 4, 1))
	index := newRowIndex(known)
	rounded := make([]data.Row, len(known))
	for i, row := range known {
		for _, v := range row.Values {
			rounded[i].Values = append(rounded[i].Values, testkit.Must(strconv.ParseFloat(fmt.Sprintf("%.6g", v), 64)))
		}
	}
	if got := index.count(rounded); got != len(known) {
		t.Errorf("found %d of %d rounded rows", got, len(known))
	}
	if got := index.count(rows.Views(testkit.Matrix(rng, 500, 4, 1))); got != 0 {
		t.Errorf("found %d new rows", got)
	}
}
