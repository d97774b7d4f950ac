package fit

import (
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestSharedDistancesPredictAsTheModelDoes(t *testing.T) {
	const n = 90
	rng, k := testkit.Rand(1), testkit.Kernel("gaussian,rate=0.3,depth=1")
	x, guests := testkit.Matrix(rng, n, 70, 1), testkit.Matrix(rng, 1100, 70, 1)
	for _, c := range []struct {
		classes int
		s       Settings
	}{{2, Settings{}}, {4, Settings{}}, {3, Settings{Nu: 0.3}}, {5, Settings{Task: model.Regress}}} {
		y, held := make([]float64, n), make([]bool, n)
		var rows []int
		for i := range y {
			if y[i], held[i] = float64(i%c.classes), i >= 60; i >= 70 {
				rows = append(rows, i)
			}
		}
		c.s.Scale = data.NoScale
		p := testkit.Must(Pose(testkit.Must(data.FromMatrix(x).WithTarget(y)), c.s, Given{}))
		shared := p.Share(guests)
		testkit.Must(0, shared.Fill(t.Context(), k, par.New(2), 1<<30))
		session := testkit.Must(p.Open(k, Budget{Memory: 1 << 30, Shared: shared}))
		solution := testkit.Must(session.Solve(t.Context(), Trial{Held: held}))
		for d, got := range map[*data.Matrix][]model.Prediction{
			x.Select(rows): testkit.Must(session.Predict(t.Context(), solution, rows)),
			guests:         testkit.Must(session.PredictGuests(t.Context(), solution)),
		} {
			want, _, err := testkit.Must(solution.Model()).Predict(t.Context(), data.FromMatrix(d), model.PredictOptions{Decisions: true})
			if err != nil || len(got) != len(want) {
				t.Fatalf("%+v: %v, with %d of %d predictions", c, err, len(got), len(want))
			}
			for i, w := range want {
				testkit.Near(t, "value", got[i].Value, w.Value, 1e-4)
				near := false // the boundary, where rounding decides
				for o, decision := range w.Decisions {
					testkit.Near(t, "decision", got[i].Decisions[o], decision, 1e-4)
					near = near || decision*decision < 1e-8
				}
				if got[i].Label != w.Label && !near {
					t.Fatalf("%+v: row %d is %+v, and should be %+v", c, i, got[i], w)
				}
			}
		}
		session.Close()
		shared.Close()
	}
}
