package smo

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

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
	m.restriction = rows
	if rows != nil {
		m.restricted++
	}
}

// storedKernel returns k at both precisions, and the float32 matrix, whose counts a test can read.
func storedKernel(k [][]float64) (Kernel, *stored[float32]) {
	single := &stored[float32]{k: k}
	return Kernel{
		ISA:      testkit.Must(simd.Current()),
		Double:   &stored[float64]{k: k},
		Single:   single,
		Rounding: 0x1p-24,
		Largest:  1,
	}, single
}

// emptyProblem returns a problem of n variables whose targets and bounds are zero.
func emptyProblem(n int) *Problem {
	return &Problem{Y: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n), Tolerance: 1e-3}
}

// setClass makes variable i that of a row in one of a classifier's two classes.
func setClass(p *Problem, i int, positive bool, cost float64) {
	if positive {
		p.Y[i] = 1
		p.Lower[i], p.Upper[i] = 0, cost
	} else {
		p.Y[i] = -1
		p.Lower[i], p.Upper[i] = -cost, 0
	}
}

// random returns a regression, or a classification if epsilon is negative.
func random(seed uint64, n int, cost, epsilon float64) (*Problem, [][]float64) {
	rng := testkit.Rand(seed)
	x := testkit.Matrix(rng, n, 3, 1)
	p := emptyProblem(n)
	p.Y = testkit.Wave(rng, x, 0.2)
	p.Epsilon = max(epsilon, 0)
	for i, y := range p.Y {
		c := cost * (0.5 + rng.Float64())
		p.Lower[i], p.Upper[i] = -c, c
		if epsilon < 0 {
			setClass(p, i, y > 0, c)
		}
	}
	return p, testkit.Gram(testkit.Kernel("gaussian,rate=2"), x)
}

// audit recomputes a solution's gap and objective from the definitions, and
// checks that it is feasible and that it reports them truly.
func audit(t *testing.T, p *Problem, k [][]float64, s Solution, slack float64) (gap float64) {
	t.Helper()
	top, bottom := math.Inf(-1), math.Inf(1)
	var objective, sum float64
	for i, b := range s.B {
		if b < p.Lower[i] || b > p.Upper[i] {
			t.Fatalf("b[%d] = %v is outside [%v, %v]", i, b, p.Lower[i], p.Upper[i])
		}
		kb := floats.Dot(k[i], s.B)
		objective += b*kb/2 - p.Y[i]*b + p.Epsilon*math.Abs(b)
		sum += b
		if p.Start != nil {
			sum -= p.Start[i]
		}
		// At b = 0, the sum b+0 and the difference 0-b are both +0, whatever b's sign.
		r := p.Y[i] - kb
		if b < p.Upper[i] {
			top = max(top, r-math.Copysign(p.Epsilon, b+0))
		}
		if b > p.Lower[i] {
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
	gap := audit(t, p, k, s, p.Tolerance/10)
	if s.Status != Converged || gap >= p.Tolerance {
		t.Fatalf("status %v with a true gap of %v, at tolerance %v", s.Status, gap, p.Tolerance)
	}
}

// proximalGradient is a slow solver that shares no idea with ours.
func proximalGradient(p *Problem, k [][]float64) (objective float64) {
	n := len(p.Y)
	step := 1 / float64(n)
	b := make([]float64, n)
	moved := make([]float64, n)
	for range 6000 {
		objective = 0
		for i := range b {
			kb := floats.Dot(k[i], b)
			moved[i] = b[i] + step*(p.Y[i]-kb)
			objective += b[i]*kb/2 - p.Y[i]*b[i] + p.Epsilon*math.Abs(b[i])
		}
		// Bisect for the multiplier that keeps the sum at 0.
		low, high := -100.0, 100.0
		for high-low > 1e-13 {
			shift := (low + high) / 2
			for i, v := range moved {
				shrunk := math.Copysign(max(math.Abs(v-shift)-step*p.Epsilon, 0), v-shift)
				b[i] = min(max(shrunk, p.Lower[i]), p.Upper[i])
			}
			if floats.Sum(b) > 0 {
				low = shift
			} else {
				high = shift
			}
		}
	}
	return objective
}
