package smo

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

// inBlocks returns k as the values of two groups.
func inBlocks(k [][]float64) *Stored {
	whole := Block{Values: slices.Concat(k...), Stride: len(k)}
	cut := len(k)/3 + 1
	return &Stored{
		Sizes:  [2]int{cut, len(k) - cut},
		Blocks: [2][2]Block{{whole, whole.From(0, cut)}, {whole.From(cut, 0), whole.From(cut, cut)}},
	}
}

// The highest cost is past what the small solver vouches for, and goes to the general one.
func TestOneSmallSolverServesProblemsOfAnySize(t *testing.T) {
	var solver SmallSolver
	for seed, n := range []int{6, 70, 3, 33, 5, 9, 12} {
		cost := []float64{0.1, 10, 1e10}[seed%3]
		p, values := random(uint64(seed), n, cost, -1)
		k := Kernel{ISA: testkit.Must(simd.Current()), Double: inBlocks(values), Largest: 1}
		for range 2 { // from zero, and then from near the solution
			s := solver.Solve(t.Context(), *p, k)
			if gap := audit(t, p, values, s, 1e-6); s.Status != Converged || gap >= p.Tolerance {
				t.Errorf("%d rows: the status is %v, and the gap %v", n, s.Status, gap)
			}
			p.Start = slices.Clone(s.B)
			for i := range p.Start {
				p.Start[i] /= 2
			}
		}
	}
}

func TestASmallSolverObeysTheCapOnSteps(t *testing.T) {
	p, values := random(1, 40, 10, -1)
	p.MaxSteps = 3
	k, _ := storedKernel(values)
	if s := new(SmallSolver).Solve(t.Context(), *p, k); s.Steps != 3 || s.Status != Stalled {
		t.Errorf("%d steps, and the status %v", s.Steps, s.Status)
	}
}
