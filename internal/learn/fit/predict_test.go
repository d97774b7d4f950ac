package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestSharedDistancesPredictAsTheModelDoes(t *testing.T) {
	const n, firstHeld, firstScored = 90, 60, 70
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, n, 70, 1)
	validation := testkit.Matrix(rng, 1100, 70, 1)
	k := testkit.Kernel("gaussian,rate=0.3,depth=1")
	scored := seq.Range(firstScored, n)
	for name, c := range map[string]struct {
		values int // of the target
		task   model.Task
		nu     float64
	}{
		"two classes":  {values: 2},
		"four classes": {values: 4},
		"nu":           {values: 3, nu: 0.3},
		"regression":   {values: 5, task: model.Regress},
	} {
		t.Run(name, func(t *testing.T) {
			y := make([]float64, n)
			held := make([]bool, n)
			for i := range y {
				y[i] = float64(i % c.values)
				held[i] = i >= firstHeld
			}
			p := prepare(x, y, problem.Settings{Task: c.task, Scale: data.NoScale})
			shared := Share(p, k, validation)
			defer shared.Distances.Close()
			testkit.Must(0, shared.Distances.Fill(t.Context(), k, par.New(2), 1<<30))
			session := testkit.Must(Open(p, k, Budget{Memory: 1 << 30, Shared: shared}))
			defer session.Close()

			solution := testkit.Must(session.Solve(t.Context(), Trial{Nu: c.nu, Held: held}))
			m := testkit.Must(solution.Model())
			nearPredictions(t,
				testkit.Must(session.Predict(t.Context(), solution, scored)),
				predictWith(t, m, data.FromMatrix(x.Select(scored))))
			nearPredictions(t,
				testkit.Must(session.PredictValidation(t.Context(), solution)),
				predictWith(t, m, data.FromMatrix(validation)))
		})
	}
}

// nearPredictions lets the labels differ only on a boundary, where rounding decides.
func nearPredictions(t *testing.T, got, want []model.Prediction) {
	t.Helper()
	const tolerance = 1e-4
	if len(got) != len(want) {
		t.Fatalf("%d predictions, want %d", len(got), len(want))
	}
	for i, w := range want {
		testkit.Near(t, "value", got[i].Value, w.Value, tolerance)
		for o, decision := range w.Decisions {
			testkit.Near(t, "decision", got[i].Decisions[o], decision, tolerance)
		}
		onBoundary := slices.ContainsFunc(w.Decisions, func(d float64) bool { return math.Abs(d) < tolerance })
		if got[i].Label != w.Label && !onBoundary {
			t.Fatalf("row %d is %+v, and should be %+v", i, got[i], w)
		}
	}
}

func TestAClassThatIsAllHeldIsNeverPredicted(t *testing.T) {
	x, y := wave(90, 3)
	p := prepare(x, y, problem.Settings{Balanced: true, Classes: []string{"8", "9", "0", "1", "2"}})
	session := testkit.Must(Open(p, testkit.Kernel("gaussian,rate=1"), Budget{Memory: 1}))
	defer session.Close()
	held := make([]bool, len(y))
	for i := range held {
		held[i] = y[i] == 0
	}
	solution := testkit.Must(session.Solve(t.Context(), Trial{Held: held}))
	predictions := testkit.Must(solution.PredictHeld(t.Context()))
	if len(predictions) == 0 || len(predictions) != len(p.Groups[2]) {
		t.Fatalf("%d predictions for %d held rows", len(predictions), len(p.Groups[2]))
	}
	for _, prediction := range predictions {
		if prediction.Label != "1" && prediction.Label != "2" {
			t.Fatalf("predicted %q, which has no training rows", prediction.Label)
		}
	}
}
