package smo

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestAgreesWithProximalGradient(t *testing.T) {
	for seed, epsilon := range []float64{-1, 0, 0.2} {
		p, k := random(uint64(seed), 16, 1, epsilon)
		p.Tolerance = 1e-6
		kernel, _ := storedKernel(k)
		testkit.Near(t, "objective", Solve(t.Context(), p, kernel).Objective, proximalGradient(p, k), 1e-6)
	}
}

func TestRandomProblemsConverge(t *testing.T) {
	shrunk := 0
	for seed := range uint64(24) {
		n := []int{2, 31, 200, 700}[seed%4]
		cost := math.Pow(10, 3*testkit.Rand(seed).Float64()-2)
		epsilon := []float64{-1, 0, 0.1}[seed%3]
		p, k := random(seed, n, cost, epsilon)
		kernel, single := storedKernel(k)
		s := Solve(t.Context(), p, kernel)
		mustConverge(t, p, k, s)
		if s.Refined || s.Steps > 150*len(k) {
			t.Errorf("seed %d: %d steps for %d rows, refined %v", seed, s.Steps, len(k), s.Refined)
		}
		shrunk += single.restricted
	}
	if shrunk == 0 {
		t.Error("no problem was shrunk")
	}
}

func TestFloat64TakesOver(t *testing.T) {
	causes := map[string]func(*Problem, *stored[float32]){
		"tight tolerance": func(p *Problem, _ *stored[float32]) { p.Tolerance = 1e-10 },
		"understated rounding": func(_ *Problem, single *stored[float32]) {
			single.k = slices.Clone(single.k)
			for i, row := range single.k {
				single.k[i] = slices.Clone(row)
				single.k[i][i] += 1e-3
			}
		},
	}
	for name, change := range causes {
		p, k := random(7, 400, 3, 0.05)
		kernel, single := storedKernel(k)
		change(p, single)
		s := Solve(t.Context(), p, kernel)
		mustConverge(t, p, k, s)
		if !s.Refined {
			t.Errorf("%s: float32 was trusted", name)
		}
	}
}

func TestWarmStart(t *testing.T) {
	p, k := random(8, 500, 1, 0.05)
	kernel, _ := storedKernel(k)
	cold := Solve(t.Context(), p, kernel)
	p.Start = slices.Clone(cold.B)
	if again := Solve(t.Context(), p, kernel); again.Steps != 0 || !slices.Equal(again.B, cold.B) {
		t.Errorf("from the solution, it took %d steps", again.Steps)
	}

	p.Epsilon = 0.051
	warm := Solve(t.Context(), p, kernel)
	mustConverge(t, p, k, warm)
	if 2*warm.Steps > cold.Steps {
		t.Errorf("%d steps from a neighbour's solution, and %d from zero", warm.Steps, cold.Steps)
	}
	if !slices.Equal(p.Start, cold.B) {
		t.Error("the start was changed")
	}
}

func TestASolveDoesNotDependOnThoseBefore(t *testing.T) {
	p, k := random(9, 200, 1, 0.05)
	kernel, _ := storedKernel(k)
	want := Solve(t.Context(), p, kernel)

	larger, spoilt := random(10, 300, 1, -1)
	for _, row := range spoilt {
		floats.Scale(math.NaN(), row)
	}
	spoiler, _ := storedKernel(spoilt)
	descend(t.Context(), newState(larger), spoiler.Single, spoiler.ISA.Single, larger.Tolerance)

	if got := Solve(t.Context(), p, kernel); !slices.Equal(got.B, want.B) {
		t.Error("the solution changed after a descent that left NaN in its memory")
	}
}

func TestPausesAddUp(t *testing.T) {
	p, k := random(13, 500, 1, -1)
	kernel, _ := storedKernel(k)
	p.Pause = time.Unix(1, 0)
	s := Solve(t.Context(), p, kernel)
	for calls := 1; s.Status != Converged; calls++ {
		p.Start = s.B
		next := Solve(t.Context(), p, kernel)
		if next.Status != Converged && next.Objective >= s.Objective || calls > 200 {
			t.Fatalf("call %d went from %v to %v", calls, s.Objective, next.Objective)
		}
		s = next
	}
	mustConverge(t, p, k, s)
	if p.Start == nil {
		t.Error("it never paused")
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if s := Solve(ended, p, kernel); s.Status != Stopped || !slices.Equal(s.B, p.Start) {
		t.Errorf("with no time at all, the status is %v, and the start is not what came back", s.Status)
	}
}

func TestMaxStepsStallsThere(t *testing.T) {
	p, k := random(13, 500, 1, -1)
	kernel, _ := storedKernel(k)
	for _, steps := range []int{1, 7, Solve(t.Context(), p, kernel).Steps / 2} {
		p.MaxSteps = steps
		s := Solve(t.Context(), p, kernel)
		audit(t, p, k, s, 1e-4)
		if s.Status != Stalled || s.Steps != steps {
			t.Errorf("status %v after %d steps, of at most %d", s.Status, s.Steps, steps)
		}
	}
}

func TestOneClassForm(t *testing.T) {
	_, k := random(9, 300, 1, 0)
	p := emptyProblem(300)
	p.Upper = slices.Repeat([]float64{1}, 300)
	p.Start = make([]float64, 300)
	copy(p.Start, p.Upper[:60])
	kernel, _ := storedKernel(k)
	mustConverge(t, p, k, Solve(t.Context(), p, kernel))
}

func TestStoppingLeavesATrueReport(t *testing.T) {
	p, k := random(10, 700, 10, 0.1)
	last := math.Inf(1)
	for _, products := range []int{1, 2, 5, 9, 14} {
		ctx, cancel := context.WithCancel(t.Context())
		kernel, single := storedKernel(k)
		single.onMultiply = func() {
			products--
			if products == 0 {
				cancel()
			}
		}
		s := Solve(ctx, p, kernel)
		cancel()
		audit(t, p, k, s, 1e-4)
		if s.Status != Stopped || s.Objective > last {
			t.Errorf("status %v with objective %v, after %v on less work", s.Status, s.Objective, last)
		}
		last = s.Objective
	}
}

func TestToleranceBelowRoundingStalls(t *testing.T) {
	p, k := random(11, 60, 1, 0.1)
	p.Tolerance = 1e-30
	kernel, _ := storedKernel(k)
	s := Solve(t.Context(), p, kernel)
	gap := audit(t, p, k, s, 1e-12)
	if s.Status != Stalled || gap > 1e-12 || s.Steps > 1e5 {
		t.Errorf("status %v at gap %v after %d steps", s.Status, gap, s.Steps)
	}
}

// Both variables belong at their bounds, where any bias from -0.9 to 0.9 is optimal.
func TestRoundingLeavesTheBiasInTheMiddle(t *testing.T) {
	p := emptyProblem(2)
	setClass(p, 0, true, 0.1)
	setClass(p, 1, false, 0.1)
	p.Start = []float64{math.Nextafter(0.1, 0), -0.1}
	kernel, _ := storedKernel([][]float64{{1, 0}, {0, 1}})
	s := Solve(t.Context(), p, kernel)
	testkit.Near(t, "bias", s.Bias, 0, 1e-12)
	if s.B[0] != 0.1 {
		t.Errorf("the variable stays at %v", s.B[0])
	}
}

func TestANarrowerGapMakesRoomForRounding(t *testing.T) {
	p, k := random(7, 400, 1, 0.05)
	kernel, single := storedKernel(k)
	single.k = slices.Clone(k)
	for i, row := range k {
		single.k[i] = slices.Clone(row)
		single.k[i][i] += 1e-4
	}
	s := Solve(t.Context(), p, kernel)
	exact := newState(p)
	if err := moveTo(t.Context(), exact, kernel.Double, s.B, point{r: p.Y}); err != nil {
		t.Fatal(err)
	}
	gap := exact.gap(exact.all).width()
	testkit.Near(t, "reported gap", s.Gap, gap, 1e-12)
	if s.Status != Converged || s.Refined || gap >= p.Tolerance {
		t.Errorf("status %v at gap %v, refined %v", s.Status, gap, s.Refined)
	}
}
