package smo

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

// stored is a kernel matrix held in full, with its values rounded to T.
type stored[T simd.Float] struct {
	k           [][]float64
	restriction []int
	restricted  int // how often
	values      int // in all products
	squares     int
	onMultiply  func() // if not nil
}

func (m *stored[T]) Square(ctx context.Context, dst []T, stride int, rows []int) error {
	m.squares++
	for a, i := range rows {
		for b, j := range rows {
			dst[a*stride+b] = T(m.k[i][j])
		}
	}
	return ctx.Err()
}

func (m *stored[T]) Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	if m.onMultiply != nil {
		m.onMultiply()
	}
	m.values += len(dst) * len(columns)
	for at := range dst {
		i := at
		if m.restriction != nil {
			i = m.restriction[at]
		}
		dst[at] = 0
		for c, j := range columns {
			dst[at] += weights[c] * float64(T(m.k[i][j]))
		}
	}
	return ctx.Err()
}

func (m *stored[T]) Restrict(rows []int) {
	if m.restriction = rows; rows != nil {
		m.restricted++
	}
}

func both(k [][]float64) (Kernel, *stored[float32]) {
	single := &stored[float32]{k: k}
	return Kernel{ISA: testkit.Must(simd.Current()), Double: &stored[float64]{k: k}, Single: single, Rounding: 0x1p-24, Largest: 1}, single
}

// random returns a regression, or a classification if epsilon is negative.
func random(seed uint64, n int, cost, epsilon float64) (*Problem, [][]float64) {
	rng := testkit.Rand(seed)
	x := testkit.Matrix(rng, n, 3, 1)
	p := &Problem{Y: testkit.Wave(rng, x, 0.2), Lower: make([]float64, n), Upper: make([]float64, n), Epsilon: max(epsilon, 0), Tolerance: 1e-3}
	for i, y := range p.Y {
		c := cost * (0.5 + rng.Float64())
		p.Lower[i], p.Upper[i] = -c, c
		if epsilon < 0 && y > 0 {
			p.Y[i], p.Lower[i] = 1, 0
		} else if epsilon < 0 {
			p.Y[i], p.Upper[i] = -1, 0
		}
	}
	return p, testkit.Gram(testkit.Kernel("gaussian,rate=2"), x)
}

// audit recomputes a solution's gap and objective from the definitions, and
// checks that it is feasible and that it reports them truly.
func audit(t *testing.T, p *Problem, k [][]float64, s Solution, slack float64) (gap float64) {
	t.Helper()
	top, bottom, objective, sum := math.Inf(-1), math.Inf(1), 0.0, 0.0
	for i, b := range s.B {
		if b < p.Lower[i] || b > p.Upper[i] {
			t.Fatalf("b[%d] = %v is outside [%v, %v]", i, b, p.Lower[i], p.Upper[i])
		}
		var kb float64
		for j, v := range k[i] {
			kb += v * s.B[j]
		}
		objective, sum = objective+b*kb/2-p.Y[i]*b+p.Epsilon*math.Abs(b), sum+b
		if p.Start != nil {
			sum -= p.Start[i]
		}
		if r := p.Y[i] - kb; b < p.Upper[i] {
			top = max(top, r-math.Copysign(p.Epsilon, b+0))
		}
		if r := p.Y[i] - kb; b > p.Lower[i] {
			bottom = min(bottom, r+math.Copysign(p.Epsilon, 0-b))
		}
	}
	gap = max(top-bottom, 0)
	testkit.Near(t, "sum of b", sum, 0, 1e-9)
	testkit.Near(t, "reported gap", s.Gap, gap, slack)
	testkit.Near(t, "reported objective", s.Objective, objective, 1e-6*math.Abs(objective))
	if s.Status == Converged && (s.Bias < min(top, bottom)-slack || s.Bias > max(top, bottom)+slack) {
		t.Errorf("the bias %v is not between %v and %v", s.Bias, bottom, top)
	}
	return gap
}

func mustConverge(t *testing.T, p *Problem, k [][]float64, s Solution) {
	t.Helper()
	if gap := audit(t, p, k, s, p.Tolerance/10); s.Status != Converged || gap >= p.Tolerance {
		t.Fatalf("status %v with a true gap of %v, at tolerance %v", s.Status, gap, p.Tolerance)
	}
}

// proximalGradient is a slow solver that shares no idea with ours.
func proximalGradient(p *Problem, k [][]float64) (objective float64) {
	n := len(p.Y)
	step, b, moved := 1/float64(n), make([]float64, n), make([]float64, n)
	for range 6000 {
		objective = 0
		for i := range b {
			var kb float64
			for j, v := range k[i] {
				kb += v * b[j]
			}
			moved[i], objective = b[i]+step*(p.Y[i]-kb), objective+b[i]*kb/2-p.Y[i]*b[i]+p.Epsilon*math.Abs(b[i])
		}
		// Bisect for the multiplier that keeps the sum at 0.
		for low, high := -100.0, 100.0; high-low > 1e-13; {
			shift, sum := (low+high)/2, 0.0
			for i, v := range moved {
				b[i] = min(max(math.Copysign(max(math.Abs(v-shift)-step*p.Epsilon, 0), v-shift), p.Lower[i]), p.Upper[i])
				sum += b[i]
			}
			if sum > 0 {
				low = shift
			} else {
				high = shift
			}
		}
	}
	return objective
}

func TestAgreesWithProximalGradient(t *testing.T) {
	for seed, epsilon := range []float64{-1, 0, 0.2} {
		p, k := random(uint64(seed), 16, 1, epsilon)
		p.Tolerance = 1e-6
		kernel, _ := both(k)
		testkit.Near(t, "objective", Solve(t.Context(), p, kernel).Objective, proximalGradient(p, k), 1e-6)
	}
}

func TestRandomProblemsConverge(t *testing.T) {
	shrunk := 0
	for seed := range uint64(24) {
		rng := testkit.Rand(seed)
		p, k := random(seed, []int{2, 31, 200, 700}[seed%4], math.Pow(10, 3*rng.Float64()-2), []float64{-1, 0, 0.1}[seed%3])
		kernel, single := both(k)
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
	for name, change := range map[string]func(*Problem, *Kernel, *stored[float32]){
		"tight tolerance": func(p *Problem, _ *Kernel, _ *stored[float32]) { p.Tolerance = 1e-10 },
		"understated rounding": func(_ *Problem, _ *Kernel, single *stored[float32]) {
			single.k = slices.Clone(single.k)
			for i, row := range single.k {
				single.k[i] = slices.Clone(row)
				single.k[i][i] += 1e-3
			}
		},
	} {
		p, k := random(7, 400, 3, 0.05)
		kernel, single := both(k)
		change(p, &kernel, single)
		s := Solve(t.Context(), p, kernel)
		if mustConverge(t, p, k, s); !s.Refined {
			t.Errorf("%s: float32 was trusted", name)
		}
	}
}

func TestWarmStart(t *testing.T) {
	p, k := random(8, 500, 1, 0.05)
	kernel, _ := both(k)
	cold := Solve(t.Context(), p, kernel)
	p.Start = slices.Clone(cold.B)
	if again := Solve(t.Context(), p, kernel); again.Steps != 0 || !slices.Equal(again.B, cold.B) {
		t.Errorf("from the solution, it took %d steps", again.Steps)
	}

	p.Epsilon = 0.051
	warm := Solve(t.Context(), p, kernel)
	if mustConverge(t, p, k, warm); 2*warm.Steps > cold.Steps || !slices.Equal(p.Start, cold.B) {
		t.Errorf("%d steps from a neighbour's solution, and %d from zero; or the start was changed", warm.Steps, cold.Steps)
	}
}

func TestPausesAddUp(t *testing.T) {
	p, k := random(13, 500, 1, -1)
	kernel, _ := both(k)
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
	if mustConverge(t, p, k, s); p.Start == nil {
		t.Error("it never paused")
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if s := Solve(ended, p, kernel); s.Status != Stopped || !slices.Equal(s.B, p.Start) {
		t.Errorf("with no time at all, the status is %v, and the start is not what came back", s.Status)
	}
}

func TestOneClassForm(t *testing.T) {
	_, k := random(9, 300, 1, 0)
	p := &Problem{Y: make([]float64, 300), Lower: make([]float64, 300), Upper: slices.Repeat([]float64{1}, 300), Start: make([]float64, 300), Tolerance: 1e-3}
	copy(p.Start, p.Upper[:60])
	kernel, _ := both(k)
	mustConverge(t, p, k, Solve(t.Context(), p, kernel))
}

func TestStoppingLeavesATrueReport(t *testing.T) {
	p, k := random(10, 700, 10, 0.1)
	last := math.Inf(1)
	for _, products := range []int{1, 2, 5, 9, 14} {
		ctx, cancel := context.WithCancel(t.Context())
		kernel, single := both(k)
		single.onMultiply = func() {
			if products--; products == 0 {
				cancel()
			}
		}
		s := Solve(ctx, p, kernel)
		cancel()
		if audit(t, p, k, s, 1e-4); s.Status != Stopped || s.Objective > last {
			t.Errorf("status %v with objective %v, after %v on less work", s.Status, s.Objective, last)
		}
		last = s.Objective
	}
}

func TestToleranceBelowRoundingStalls(t *testing.T) {
	p, k := random(11, 60, 1, 0.1)
	p.Tolerance = 1e-30
	kernel, _ := both(k)
	s := Solve(t.Context(), p, kernel)
	if gap := audit(t, p, k, s, 1e-12); s.Status != Stalled || gap > 1e-12 || s.Steps > 1e5 {
		t.Errorf("status %v at gap %v after %d steps", s.Status, gap, s.Steps)
	}
}

func TestLeaders(t *testing.T) {
	rng := testkit.Rand(12)
	for size := 1; size < 40; size++ {
		var l leaders
		var want []leader
		l.reset(size, 2)
		for row := range 30 {
			score := float64(rng.IntN(10))
			if score > l.floor {
				l.offer(row, score)
			}
			if score > 2 {
				want = append(want, leader{score, row})
			}
		}
		slices.SortStableFunc(want, func(a, b leader) int { return int(b.score - a.score) })
		best := leaders{heap: want[:min(size, len(want))]}
		if got := slices.Sorted(slices.Values(l.appendRows(nil))); !slices.Equal(got, slices.Sorted(slices.Values(best.appendRows(nil)))) {
			t.Fatalf("the %d leaders are %v, of %v", size, got, want)
		}
	}
}

// Both variables belong at their bounds, where any bias from -0.9 to 0.9 is optimal.
func TestRoundingLeavesTheBiasInTheMiddle(t *testing.T) {
	p := &Problem{Y: []float64{1, -1}, Lower: []float64{0, -0.1}, Upper: []float64{0.1, 0}, Start: []float64{math.Nextafter(0.1, 0), -0.1}, Tolerance: 1e-3}
	kernel, _ := both([][]float64{{1, 0}, {0, 1}})
	s := Solve(t.Context(), p, kernel)
	testkit.Near(t, "bias", s.Bias, 0, 1e-12)
	if s.B[0] != 0.1 {
		t.Errorf("the variable stays at %v", s.B[0])
	}
}
