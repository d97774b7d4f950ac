package linear

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/testkit"
)

const tolerance = 1e-3

// matrixOf takes the even rows of x and then the odd ones, as it would two classes.
func matrixOf(x *rows.Matrix, rate float64, threads int) *Matrix {
	m := &Matrix{X: x, Rate: rate, ISA: testkit.Must(simd.Current()), Pool: par.New(threads)}
	n, _ := x.Dims()
	for first := range 2 {
		for i := first; i < n; i += 2 {
			m.Members = append(m.Members, i)
		}
	}
	return m
}

// forms make each kind of problem from noisy linear heights, sorted by nothing, and the rows' costs.
var forms = map[string]func(heights, costs []float64) *smo.Problem{
	"classes": func(heights, costs []float64) *smo.Problem {
		p := boxed(costs)
		for i, height := range heights {
			p.Y[i] = math.Copysign(1, height)
			p.Lower[i] = min(p.Y[i]*costs[i], 0)
			p.Upper[i] = max(p.Y[i]*costs[i], 0)
		}
		return p
	},
	"regression": func(heights, costs []float64) *smo.Problem {
		p := boxed(costs)
		p.Y = heights
		p.Epsilon = 0.1
		return p
	},
	"one class": func(_, costs []float64) *smo.Problem {
		p := boxed(costs)
		clear(p.Lower)
		p.Start = floats.ScaleTo(make([]float64, len(costs)), 0.2, costs)
		return p
	},
	"two sides on each row": func(heights, costs []float64) *smo.Problem {
		n := len(costs)
		p := boxed(slices.Concat(costs, costs))
		p.Y = slices.Concat(heights, heights)
		p.Split = n
		clear(p.Lower[:n])
		clear(p.Upper[n:])
		p.Start = floats.ScaleTo(make([]float64, 2*n), 0.25, slices.Concat(p.Upper[:n], p.Lower[n:]))
		return p
	},
}

func boxed(costs []float64) *smo.Problem {
	n := len(costs)
	lower := floats.ScaleTo(make([]float64, n), -1, costs)
	return &smo.Problem{Y: make([]float64, n), Lower: lower, Upper: slices.Clone(costs), Tolerance: tolerance}
}

// problemOn returns a problem whose rows have unequal costs, of which a tenth are 0.
func problemOn(m *Matrix, form string, cost float64) *smo.Problem {
	rng := testkit.Rand(2)
	slopes := testkit.Rows(testkit.Matrix(rng, 1, m.columns(), 1))[0]
	x := testkit.Rows(m.X)
	heights, costs := make([]float64, len(x)), make([]float64, len(x))
	for i, row := range m.Members {
		heights[i] = floats.Dot(x[row], slopes)
		costs[i] = cost * float64(rng.IntN(10)) / 5
	}
	floats.AddConst(-floats.Sum(heights)/float64(len(x)), heights)
	floats.Scale(math.Sqrt(float64(len(x)))/floats.Norm(heights, 2), heights)
	for i := range heights {
		heights[i] += rng.NormFloat64() / 3
	}
	return forms[form](heights, costs)
}

// product returns Kb in plain loops.
func product(m *Matrix, b []float64) []float64 {
	x := testkit.Rows(m.X)
	rowOf := func(i int) []float64 { return x[m.Members[i%len(m.Members)]] }
	w := make([]float64, m.columns())
	for i, weight := range b {
		for j, v := range rowOf(i) {
			w[j] += weight * v
		}
	}
	kb := make([]float64, len(b))
	for i := range b {
		for j, v := range rowOf(i) {
			kb[i] += m.Rate * v * w[j]
		}
	}
	return kb
}

// mustBeOptimal restores the sums as the solver does, and recomputes the KKT gap.
func mustBeOptimal(t *testing.T, m *Matrix, p *smo.Problem, b []float64) {
	t.Helper()
	if len(b) != len(p.Y) {
		t.Fatalf("%d variables for %d", len(b), len(p.Y))
	}
	sides := [][2]int{{0, p.Split}, {p.Split, len(b)}}
	start := make([]float64, len(b))
	copy(start, p.Start)
	for _, side := range sides {
		from, to := side[0], side[1]
		smo.Repair(b[from:to], p.Lower[from:to], p.Upper[from:to], floats.Sum(start[from:to]))
	}
	kb := product(m, b)
	for _, side := range sides {
		top, bottom := math.Inf(-1), math.Inf(1)
		for i := side[0]; i < side[1]; i++ {
			if b[i] < p.Lower[i] || b[i] > p.Upper[i] {
				t.Fatalf("variable %d is %v, outside [%v, %v]", i, b[i], p.Lower[i], p.Upper[i])
			}
			if b[i] < p.Upper[i] {
				top = max(top, p.Y[i]-kb[i]-math.Copysign(p.Epsilon, b[i]+0))
			}
			if b[i] > p.Lower[i] {
				bottom = min(bottom, p.Y[i]-kb[i]+math.Copysign(p.Epsilon, 0-b[i]))
			}
		}
		// The solver takes what is left, which the restored sums may have widened.
		if gap := top - bottom; !(gap < 2*tolerance) {
			t.Errorf("the gap is %v", gap)
		}
	}
}

func TestEachMethodReachesTheOptimum(t *testing.T) {
	methods := map[string]func(*dual){
		"coordinates": func(d *dual) { d.descendByCoordinates(t.Context(), 1e4) },
		"newton":      func(d *dual) { d.descendByNewton(t.Context()) },
		"both": func(d *dual) {
			d.descendByCoordinates(t.Context(), 5)
			d.descendByNewton(t.Context())
		},
	}
	for _, fill := range []float64{1, 0.1} {
		m := matrixOf(testkit.Matrix(testkit.Rand(1), 300, 40, fill), 0.3, 1)
		for form := range forms {
			for name, method := range methods {
				t.Run(fmt.Sprint(form, " by ", name, " at fill ", fill), func(t *testing.T) {
					p := problemOn(m, form, 0.5)
					d := newDual(m, p)
					method(d)
					mustBeOptimal(t, m, p, d.point())
				})
			}
		}
	}
}

func TestWorkHardlyGrowsWithCostOrScale(t *testing.T) {
	const n, columns, mostStepsPerRow = 1000, 8, 12
	for _, c := range []struct{ cost, scale float64 }{{1, 1}, {1e4, 1}, {1, 1e3}} {
		values := slices.Concat(testkit.Rows(testkit.Matrix(testkit.Rand(3), n, columns, 1))...)
		for i := range values {
			values[i] = (values[i] + 2) * math.Pow(c.scale, float64(i%columns)/(columns-1))
		}
		m := matrixOf(rows.Dense(n, columns, values), 1, 1)
		for _, form := range []string{"classes", "regression"} {
			p := problemOn(m, form, c.cost)
			b, steps := m.approach(t.Context(), p)
			mustBeOptimal(t, m, p, b)
			if steps > mostStepsPerRow*n {
				t.Errorf("%s at %+v took %d steps", form, c, steps)
			}
		}
	}
}

func TestWideRowsOnAnyThreads(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(4), 700, leastForTiles+20, 1)
	var points [][]float64
	for _, threads := range []int{1, 3} {
		m := matrixOf(x, 1, threads)
		p := problemOn(m, "classes", 1)
		d := newDual(m, p)
		d.descendByCoordinates(t.Context(), 100)
		d.descendByNewton(t.Context())
		points = append(points, d.point())
		mustBeOptimal(t, m, p, d.point())
	}
	if !slices.Equal(points[0], points[1]) {
		t.Error("the point depends on the threads")
	}
}

func TestAnOptimalStartTakesNoSteps(t *testing.T) {
	m := matrixOf(testkit.Matrix(testkit.Rand(5), 400, 10, 1), 2, 1)
	p := problemOn(m, "classes", 1)
	p.Start, _ = m.approach(t.Context(), p)
	if _, steps := m.approach(t.Context(), p); steps != 0 {
		t.Errorf("%d steps", steps)
	}
}

func TestLimitsLeaveTheStart(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, columns := range []int{10, 300, MaxNewtonColumns + 1} {
		m := matrixOf(testkit.Matrix(testkit.Rand(6), 200, columns, 0.1), 1, 1)
		p := problemOn(m, "classes", 1)
		paused, capped := *p, *p
		paused.Pause = time.Now().Add(-time.Second)
		capped.MaxSteps = 10
		for name, run := range map[string]func() ([]float64, int){
			"context": func() ([]float64, int) { return m.approach(ended, p) },
			"pause":   func() ([]float64, int) { return m.approach(t.Context(), &paused) },
			"steps":   func() ([]float64, int) { return m.approach(t.Context(), &capped) },
		} {
			if b, steps := run(); steps != 0 || floats.Norm(b, 1) != 0 {
				t.Errorf("%s, at %d columns: %d steps", name, columns, steps)
			}
		}
	}
}

func TestMultiply(t *testing.T) {
	for _, fill := range []float64{1, 0.1} {
		m := matrixOf(testkit.Matrix(testkit.Rand(7), 50, 33, fill), 0.5, 2)
		b := make([]float64, 50)
		b[3], b[40] = 2, -1
		want := product(m, b)
		for _, restriction := range [][]int{{1, 7, 49}, nil} {
			m.Restrict(restriction)
			got := make([]float64, len(want))
			if restriction != nil {
				got = got[:len(restriction)]
			}
			testkit.Must(0, m.Multiply(t.Context(), got, []int{3, 40}, []float64{2, -1}))
			for at, value := range got {
				if restriction != nil {
					at = restriction[at]
				}
				testkit.Near(t, "product", value, want[at], 1e-13)
			}
		}
	}
}
