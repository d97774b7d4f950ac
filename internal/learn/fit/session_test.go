package fit

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// wave returns rows with a noisy wave as their target, cut into classes unless there are 0.
func wave(rows, classes int) (*data.Matrix, []float64) {
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, rows, 4, 1)
	y := testkit.Wave(rng, x, 0.2)
	for i := range y {
		if classes > 0 {
			y[i] = math.Floor(min(max(y[i]+1, 0), 1.99) * float64(classes) / 2)
		} else {
			y[i] = 100 + 10*y[i]
		}
	}
	return x, y
}

func subset(x *data.Matrix, y []float64, held []bool, want bool) *data.Dataset {
	var rows []int
	var targets []float64
	for i := range y {
		if held[i] == want {
			rows, targets = append(rows, i), append(targets, y[i])
		}
	}
	return testkit.Must(data.FromMatrix(x.Select(rows)).WithTarget(targets))
}

// Each trial starts from the last, across costs, folds and kernels.
func TestTrialsEqualSeparateFits(t *testing.T) {
	for name, c := range map[string]struct {
		classes int
		s       Settings
	}{
		"regression":    {0, Settings{}},
		"nu regression": {0, Settings{Nu: 0.4}},
		"nu two":        {2, Settings{Nu: 0.5}},
		"nu three":      {3, Settings{Nu: 0.5, Balanced: true}},
		"novelty":       {2, Settings{Task: model.Novelty, Nu: 0.2}},
		"two":           {2, Settings{Balanced: true}},
		"four":          {4, Settings{ClassWeights: map[string]float64{"1": 3}}},
	} {
		t.Run(name, func(t *testing.T) {
			x, y := wave(300, c.classes)
			c.s.Tolerance = 1e-7
			p := testkit.Must(Pose(testkit.Must(data.FromMatrix(x).WithTarget(y)), c.s, Given{}))
			var last *Solution
			for _, spec := range []string{"gaussian,rate=0.3", "l1,rate=0.1,depth=2"} {
				session := testkit.Must(p.Open(testkit.Kernel(spec), Budget{Memory: 1 << 28}))
				defer session.Close()
				for fold, cost := range []float64{0.5, 8, 2} {
					held := make([]bool, len(y))
					for i := range held {
						held[i] = i%3 == fold
					}
					last = testkit.Must(session.Solve(t.Context(), Trial{Cost: cost, Held: held, From: last}))

					s := c.s
					s.Kernel, s.Cost = testkit.Kernel(spec), cost
					alone := testkit.Must(Pose(subset(x, y, held, false), s, Given{p.Task, p.Encoding, p.Labels, p.Positive}))
					m, want, err := alone.Train(t.Context())
					if err != nil || last.Status != smo.Converged {
						t.Fatal(err, last.Status)
					}
					testkit.Near(t, "objective", last.Objective, want.Objective, 1e-6*math.Abs(want.Objective))
					predictions, _, _ := m.Predict(t.Context(), subset(x, y, held, true), model.PredictOptions{Decisions: true})
					samePredictions(t, testkit.Must(last.Held(t.Context())), predictions)
				}
			}
		})
	}
}

func samePredictions(t *testing.T, got, want []model.Prediction) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d predictions, want %d", len(got), len(want))
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }
	for i, w := range want {
		if g := got[i]; g.Label != w.Label || !near(g.Value, w.Value) || !slices.EqualFunc(g.Decisions, w.Decisions, near) {
			t.Fatalf("held row %d: got %v, want %v", i, g, w)
		}
	}
}

func TestAClassThatIsAllHeldIsNeverPredicted(t *testing.T) {
	x, y := wave(90, 3)
	p := testkit.Must(Pose(testkit.Must(data.FromMatrix(x).WithTarget(y)), Settings{Balanced: true}, Given{Labels: []string{"8", "9", "0", "1", "2"}}))
	session := testkit.Must(p.Open(testkit.Kernel("gaussian,rate=1"), Budget{}))
	defer session.Close()
	held := make([]bool, len(y))
	for i := range held {
		held[i] = y[i] == 0
	}
	for _, prediction := range testkit.Must(testkit.Must(session.Solve(t.Context(), Trial{Held: held})).Held(t.Context())) {
		if prediction.Label != "1" && prediction.Label != "2" {
			t.Fatalf("predicted %q, which has no training rows", prediction.Label)
		}
	}
	_, err := session.Solve(t.Context(), Trial{Held: slices.Repeat([]bool{true}, len(y))})
	testkit.WantError(t, err, "every row is held out")
}

func TestRepairIsFeasible(t *testing.T) {
	for seed := range uint64(500) {
		rng := testkit.Rand(seed)
		n := 1 + rng.IntN(12)
		b, lower, upper := make([]float64, n), make([]float64, n), make([]float64, n)
		var target, sum float64
		for i := range b {
			lower[i], upper[i] = -float64(rng.IntN(3)), float64(rng.IntN(3))
			within := lower[i] + rng.Float64()*(upper[i]-lower[i])
			b[i] = []float64{0, lower[i], upper[i], within}[rng.IntN(4)]
			target += []float64{0, lower[i], upper[i], within}[rng.IntN(4)]
		}
		repair(b, lower, upper, target)
		for i, v := range b {
			if sum += v; v < lower[i] || v > upper[i] {
				t.Fatalf("seed %d: %v is outside [%v, %v]", seed, v, lower[i], upper[i])
			}
		}
		testkit.Near(t, fmt.Sprint("sum at seed ", seed), sum, target, 1e-11)
	}
}
