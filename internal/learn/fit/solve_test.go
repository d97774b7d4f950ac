package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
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

func prepare(x *data.Matrix, y []float64, s problem.Settings) *problem.Problem {
	d := testkit.Must(data.FromMatrix(x).WithTarget(y))
	return testkit.Must(problem.Prepare(d, s))
}

// solveAlone solves one trial in a session of its own.
func solveAlone(t *testing.T, p *problem.Problem, k kernel.Kernel, trial Trial) (*Solution, error) {
	t.Helper()
	session := testkit.Must(Open(p, k, Budget{Once: true}))
	defer session.Close()
	return session.Solve(t.Context(), trial)
}

func predictWith(t *testing.T, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// Each trial starts from the last, across costs, folds and kernels.
func TestTrialsEqualSeparateFits(t *testing.T) {
	for name, c := range map[string]struct {
		classes  int
		nu       float64
		settings problem.Settings
	}{
		"regression":    {},
		"nu regression": {nu: 0.4},
		"nu two":        {classes: 2, nu: 0.5},
		"nu three":      {classes: 3, nu: 0.5, settings: problem.Settings{Balanced: true}},
		"novelty":       {classes: 2, nu: 0.2, settings: problem.Settings{Task: model.Novelty}},
		"two":           {classes: 2, settings: problem.Settings{Balanced: true}},
		"four":          {classes: 4, settings: problem.Settings{ClassWeights: map[string]float64{"1": 3}}},
	} {
		t.Run(name, func(t *testing.T) {
			x, y := wave(300, c.classes)
			p := prepare(x, y, c.settings)
			// A separate fit must scale the rows and order the classes as p does.
			alike := c.settings
			alike.Task = p.Task
			alike.Encoding = p.Encoding
			alike.Classes = p.Labels
			alike.Positive = p.Positive

			foldOf := make([]int, len(y))
			for row := range foldOf {
				foldOf[row] = row % 3
			}
			var last *Solution
			for _, spec := range []string{"gaussian,rate=0.3", "l1,rate=0.1,depth=2"} {
				k := testkit.Kernel(spec)
				session := testkit.Must(Open(p, k, Budget{Memory: 1 << 28}))
				defer session.Close()
				for fold, cost := range []float64{0.5, 8, 2} {
					training, held := split.Rows(foldOf, fold)
					trial := Trial{Cost: cost, Nu: c.nu, Tolerance: 1e-7}
					rest := prepare(x.Select(training), seq.Pick(y, training), alike)
					want := testkit.Must(solveAlone(t, rest, k, trial))

					trial.From = last
					trial.Held = make([]bool, len(y))
					for _, row := range held {
						trial.Held[row] = true
					}
					last = testkit.Must(session.Solve(t.Context(), trial))
					if last.Status != smo.Converged {
						t.Fatalf("the status is %v", last.Status)
					}
					testkit.Near(t, "objective", last.Objective, want.Objective, 1e-6*math.Abs(want.Objective))
					samePredictions(t,
						testkit.Must(last.PredictHeld(t.Context())),
						predictWith(t, testkit.Must(want.Model()), data.FromMatrix(x.Select(held))))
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
		g := got[i]
		if g.Label != w.Label || !near(g.Value, w.Value) || !slices.EqualFunc(g.Decisions, w.Decisions, near) {
			t.Fatalf("held row %d: got %v, want %v", i, g, w)
		}
	}
}

func TestATrialNeedsTrainingRows(t *testing.T) {
	x, y := wave(20, 2)
	all := slices.Repeat([]bool{true}, len(y))
	_, err := solveAlone(t, prepare(x, y, problem.Settings{}), testkit.Kernel("gaussian,rate=1"), Trial{Held: all})
	testkit.WantError(t, err, "every row is held out")
}
