package gram_test

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// So many short rows make the solver overlap its rounds.
func TestOverlappedSolvesDoNotDependOnResources(t *testing.T) {
	const n = 4200
	isa := testkit.Must(simd.Current())
	if !isa.Vector() {
		t.Skip("without vector instructions, values are cached and rounds do not overlap")
	}
	rng := testkit.Rand(8)
	x := testkit.Matrix(rng, n, 5, 1)
	p := &smo.Problem{
		Y:         testkit.Wave(rng, x, 0.2),
		Lower:     slices.Repeat([]float64{-0.1}, n),
		Upper:     slices.Repeat([]float64{0.1}, n),
		Tolerance: 0.01,
	}
	for _, spec := range []string{"gaussian,rate=1", "l1,rate=1"} {
		training := gram.Training{Kernel: testkit.Kernel(spec), X: x, Groups: [][]int{seq.Range(0, n)}}
		solve := func(r gram.Resources) smo.Solution {
			source := gram.NewPlan(isa, training).Source(r)
			defer source.Close()
			k, release := source.Open(0)
			defer release()
			return smo.Solve(t.Context(), p, k)
		}
		alone := solve(gram.Resources{Pool: par.New(1), Once: true})
		shared := solve(gram.Resources{Pool: par.New(3), Memory: 1 << 30})
		if alone.Status != smo.Converged || !slices.Equal(alone.B, shared.B) {
			t.Errorf("%s: status %v, with objectives %v and %v", spec, alone.Status, alone.Objective, shared.Objective)
		}
	}
}
