package gram

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestABlockHasTheKernelsValues(t *testing.T) {
	const n = 150
	rng := testkit.Rand(1)
	all := seq.Range(0, n)
	check := func(training Training, want [][]float64) {
		training.Groups = [][]int{all}
		plan := NewPlan(testkit.Must(simd.Current()), training)
		source := plan.Source(Resources{Pool: par.New(1), Memory: 1 << 24})
		defer source.Close()
		for _, size := range [][2]int{{MostBlockRows, MostBlockRows}, {1, 33}, {13, 1}, {0, 2}, {2, 0}} {
			first, second := rng.Perm(n)[:size[0]], rng.Perm(n)[:size[1]]
			stride := simd.Pad(len(second))
			got := make([]float64, len(first)*stride)
			source.Block(got, first, second)
			for a, i := range first {
				for b, j := range second {
					testkit.Near(t, training.Kernel.String(), got[a*stride+b], want[i][j], 1e-10)
				}
			}
		}
	}
	narrow, wide := testkit.Matrix(rng, n, 3, 1), testkit.Matrix(rng, n, 300, 1)
	for _, x := range []*rows.Matrix{narrow, wide, testkit.Matrix(rng, n, 300, 0.05)} {
		for _, spec := range []string{"gaussian,rate=0.01", "linear,rate=0.1"} {
			k := testkit.Kernel(spec)
			check(Training{Kernel: k, X: x}, testkit.Gram(k, x))
		}
	}
	values := testkit.Gram(testkit.Kernel("l1,rate=1"), testkit.Matrix(rng, n, 3, 1))
	given := rows.Dense(n, n, slices.Concat(values...))
	precomputed := &Precomputed{Columns: all, Largest: 1}
	check(Training{Kernel: testkit.Kernel("precomputed,rate=1"), X: given, Precomputed: precomputed}, values)
}
