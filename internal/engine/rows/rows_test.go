package rows_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

func random(rng *rand.Rand, n, columns int, fill float64) [][]float64 {
	grid := make([][]float64, n)
	for i := range grid {
		grid[i] = make([]float64, columns)
		for j := range grid[i] {
			if rng.Float64() < fill {
				grid[i][j] = rng.NormFloat64()
			}
		}
	}
	return grid
}

// build gives the builder no room, so that it must grow.
func build(grid [][]float64, columns int, sparse bool) *rows.Matrix {
	b := rows.NewBuilder(0, columns, 0, sparse)
	for _, row := range grid {
		b.Add(rows.Row{Values: row})
	}
	return b.Matrix()
}

func expect(t *testing.T, m *rows.Matrix, grid [][]float64, columns, shift int) {
	t.Helper()
	if n, width := m.Dims(); n != len(grid) || width != columns {
		t.Fatalf("the matrix is %d by %d", n, width)
	}
	for i, row := range grid {
		want := make([]float64, columns)
		copy(want[shift:], row)
		for j := range want {
			if m.At(i, j) != want[j] {
				t.Fatalf("(%d, %d) is %v, want %v", i, j, m.At(i, j), want[j])
			}
		}
	}
}

func TestEveryFormHoldsTheSameNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, from := range []bool{false, true} {
		for _, to := range []bool{false, true} {
			first, second := random(rng, 7, 5, 0.5), random(rng, 3, 9, 0.5)
			a, b := build(first, 5, from), build(second, 9, !from)
			expect(t, rows.Reshape(a, 8, 2, to), first, 8, 2)
			stacked := rows.Stack(9, to, a, build(nil, 9, to), b)
			expect(t, stacked, append(first, second...), 9, 0)
			expect(t, stacked.Select([]int{8, 0}), [][]float64{second[1], first[0]}, 9, 0)
			if stacked.Sparse() != to {
				t.Errorf("sparse is %v, want %v", stacked.Sparse(), to)
			}
		}
	}
}

func TestCompactFollowsTheFill(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for fill, want := range map[float64]bool{0.05: true, 0.6: false} {
		grid := random(rng, 20, 50, fill)
		m := rows.Compact(build(grid, 50, !want))
		expect(t, m, grid, 50, 0)
		if m.Sparse() != want {
			t.Errorf("at a fill of %v, sparse is %v", fill, m.Sparse())
		}
	}
}

func TestBadRowsAreRefused(t *testing.T) {
	for name, m := range map[string]*rows.Matrix{
		"not finite":   rows.Dense(1, 2, []float64{1, math.NaN()}),
		"out of order": rows.Sparse(3, []int{0, 2}, []int32{1, 1}, []float64{1, 2}),
		"too wide":     rows.Sparse(3, []int{0, 1}, []int32{3}, []float64{1}),
	} {
		if _, err := rows.Checked(m); err == nil {
			t.Errorf("a row that is %s passes", name)
		}
	}
}
