package fit

import (
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestSigmoidRecoversItsOwnValues(t *testing.T) {
	rng := testkit.Rand(1)
	for _, unit := range []float64{1, 1e-6, 1e6} {
		want := model.PairSigmoid{A: -3 / unit, B: 0.7}
		// The first row is wrong, but has no weight.
		decisions := []float64{unit}
		targets := []float64{0}
		weights := []float64{0}
		for range 50 {
			d := unit * rng.NormFloat64()
			decisions = append(decisions, d)
			targets = append(targets, want.At(d))
			weights = append(weights, rng.Float64())
		}
		got := Sigmoid(decisions, targets, weights)
		testkit.Near(t, "A", got.A*unit, -3, 1e-5)
		testkit.Near(t, "B", got.B, want.B, 1e-5)
	}
}

func TestSigmoidOfDegenerateRows(t *testing.T) {
	for _, d := range []float64{0, 0.1} {
		flat := Sigmoid([]float64{d, d, d}, []float64{1, 1, 0}, nil)
		testkit.Near(t, "the probability where all decisions are equal", flat.At(5), 2.0/3, 1e-6)
	}
	steep := Sigmoid([]float64{-1, 1}, []float64{0, 1}, nil)
	testkit.Near(t, "the probability where the classes separate", steep.At(1), 1, 1e-9)
	testkit.Near(t, "the probability without rows", Sigmoid(nil, nil, nil).At(1), 0.5, 0)
}
