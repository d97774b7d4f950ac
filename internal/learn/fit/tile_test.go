package fit

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// unevenClasses returns a problem with classes of a few rows, and two larger ones among them.
func unevenClasses(classes int) *problem.Problem {
	rng := testkit.Rand(1)
	var y []float64
	for class := range classes {
		size := 2 + rng.IntN(3)
		if class == 3 || class == classes/2 { // alone in a bundle, and too large for one
			size = 120 + 2*class + class/4
		}
		y = append(y, slices.Repeat([]float64{float64(class)}, size)...)
	}
	return prepare(testkit.Matrix(rng, len(y), 3, 1), y, problem.Settings{Task: model.Classify, Scale: data.NoScale})
}

// gapOf recomputes the KKT gap of a pair's C-SVC from the kernel's formula, and checks that it is feasible.
func gapOf(t *testing.T, p *problem.Problem, k [][]float64, o Output, first, second int, cost float64) float64 {
	t.Helper()
	b := maps.Collect(o.Coefficients())
	top, bottom := math.Inf(-1), math.Inf(1)
	var sum float64
	for _, row := range slices.Concat(p.Groups[first], p.Groups[second]) {
		y := 1.0
		if p.Class[row] == second {
			y = -1
		}
		lower, upper := min(y*cost, 0), max(y*cost, 0)
		residual := y
		for atom, weight := range o.Coefficients() {
			residual -= weight * k[row][atom]
		}
		if b[row] < upper {
			top = max(top, residual)
		}
		if b[row] > lower {
			bottom = min(bottom, residual)
		}
		if b[row] < lower || b[row] > upper {
			t.Fatalf("%d against %d: row %d has the weight %v", first, second, row, b[row])
		}
		sum += b[row]
	}
	testkit.Near(t, "the sum of the weights", sum, 0, 1e-9*cost)
	return max(top-bottom, top-o.Bias, o.Bias-bottom)
}

// A hundred classes take two batches, with tiles and single duals in each.
func TestEveryPairOfManyClassesConverges(t *testing.T) {
	const classes, cost = 100, 5
	p, k := unevenClasses(classes), testkit.Kernel("gaussian,rate=1")
	solveOn := func(threads int) *Solution {
		session := testkit.Must(Open(p, k, Budget{Threads: threads}))
		defer session.Close()
		return testkit.Must(session.Solve(t.Context(), Trial{Cost: cost}))
	}
	solution := solveOn(3)
	if solution.Status != smo.Converged || !reflect.DeepEqual(solution.table, solveOn(1).table) {
		t.Fatalf("the status is %v, or the threads change the outputs", solution.Status)
	}
	values := testkit.Gram(k, p.X)
	var widest float64
	for first, second := range pairs.All(classes) {
		output := solution.Output(pairs.Index(first, second, classes))
		widest = max(widest, gapOf(t, p, values, output, first, second, cost))
	}
	if widest >= defaultTolerance || math.Abs(widest-solution.Gap) > defaultTolerance/10 {
		t.Errorf("the gap is %v, and %v is reported", widest, solution.Gap)
	}
}

// Among many classes, a pair goes by tiles. Alone, it goes to the solver for any size.
func TestTilesEqualPairsAlone(t *testing.T) {
	const classes = 8
	p, k := unevenClasses(classes), testkit.Kernel("l2,rate=1")
	calibrated := func(p *problem.Problem, trial Trial) *Solution {
		session := testkit.Must(Open(p, k, Budget{}))
		defer session.Close()
		solution := testkit.Must(session.Solve(t.Context(), trial))
		inTurn := func(rows []int) (folds []uint8) {
			for i := range rows {
				folds = append(folds, uint8(i%InnerFolds))
			}
			return folds
		}
		testkit.Must(0, session.Calibrate(t.Context(), solution, Calibrating{Assign: inTurn}))
		return solution
	}
	for _, trial := range []Trial{{Cost: 3, Tolerance: 1e-9}, {Nu: 0.01, Tolerance: 1e-9}} {
		all := calibrated(p, trial)
		for first, second := range pairs.All(classes) {
			rows := slices.Concat(p.Groups[first], p.Groups[second])
			y := make([]float64, len(rows))
			for i, row := range rows {
				y[i] = float64(p.Class[row])
			}
			alone := calibrated(prepare(p.X.Select(rows), y, p.Settings), trial)
			o := pairs.Index(first, second, classes)
			got, want := all.Output(o), alone.Output(0)
			testkit.Near(t, "objective", got.Objective, want.Objective, 1e-4*math.Abs(want.Objective))
			testkit.Near(t, "bias", got.Bias, want.Bias, 1e-4)
			if trial.Nu == 0 { // a fold's few rows can leave nu no margin to scale by
				got, want := all.calibration.Sigmoids[o], alone.calibration.Sigmoids[0]
				testkit.Near(t, "probability", got.At(0.5), want.At(0.5), 1e-4)
			}
		}
	}
}

func TestSmallPairsAllocateAlmostNothing(t *testing.T) {
	const classes = 120
	y := make([]float64, 2*classes)
	for row := range y {
		y[row] = float64(row % classes)
	}
	p := prepare(testkit.Matrix(testkit.Rand(1), len(y), 3, 1), y, problem.Settings{Task: model.Classify})
	allocations := testing.AllocsPerRun(1, func() {
		testkit.Must(testkit.Must(solveAlone(t, p, testkit.Kernel("gaussian,rate=1"), Trial{})).Model())
	})
	if each := allocations / float64(pairs.Count(classes)); each > 0.5 {
		t.Errorf("%.2f allocations for each pair", each)
	}
}

func TestManyClassesHeedTheDeadline(t *testing.T) {
	session := testkit.Must(Open(unevenClasses(100), testkit.Kernel("gaussian,rate=1"), Budget{}))
	defer session.Close()
	ctx, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	_, err := session.Solve(ctx, Trial{})
	testkit.WantError(t, err, "the time limit came before there was a model")
}
