package svm_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func calibrated(t *testing.T, d *data.Dataset, s svm.Settings) *model.Model {
	t.Helper()
	s.Probability = true
	m, _ := train(t, d, s)
	return testkit.Must(reloaded(t, m).WithProbabilities())
}

// Three unit normals on a line have known posteriors.
func TestProbabilitiesApproachTheTrueOnes(t *testing.T) {
	const rows = 900
	rng := testkit.Rand(1)
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		y[i] = float64(i % 3)
		x[i] = 2*y[i] + rng.NormFloat64()
	}
	d := withTarget(dense(rows, 1, x), y)
	var shares []float64
	m := calibrated(t, d, svm.Settings{
		Kernel:   testkit.Kernel("linear"),
		Progress: func(done float64) { shares = append(shares, done) },
	})
	wantFullProgress(t, shares)

	var distance, loss float64
	for i, p := range predict(t, m, d) {
		var density [3]float64
		for c := range density {
			density[c] = math.Exp(-math.Pow(x[i]-2*float64(c), 2) / 2)
		}
		for c := range density {
			posterior := density[c] / (density[0] + density[1] + density[2])
			distance += math.Abs(p.Probabilities[c]-posterior) / (3 * rows)
		}
		loss -= math.Log(p.Probabilities[i%3]) / rows
		if p.Label != fmt.Sprint(slices.Index(p.Probabilities, slices.Max(p.Probabilities))) {
			t.Fatalf("%+v is not its most probable class", p)
		}
	}
	testkit.Near(t, "mean error of a probability", distance, 0, 0.02)
	testkit.Near(t, "log loss", *evaluate(t, m, d).LogLoss, loss, 1e-12)
}

func TestLaplaceScaleIsTheNoiseInTheUsersUnits(t *testing.T) {
	const rows, scale = 1500, 30
	rng := testkit.Rand(2)
	x := testkit.Matrix(rng, rows, 1, 1)
	y := make([]float64, rows)
	for i := range y {
		y[i] = 5000 + 200*x.At(i, 0) + scale*(rng.ExpFloat64()-rng.ExpFloat64())
	}
	d := withTarget(x, y)
	m := calibrated(t, d, svm.Settings{Kernel: testkit.Kernel("linear")})
	testkit.Near(t, "scale", predict(t, m, d)[0].Spread, scale, scale/15)
}

func TestNoveltyProbabilitiesRiseWithTheDecision(t *testing.T) {
	d := data.FromMatrix(testkit.Matrix(testkit.Rand(3), 300, 2, 1))
	predictions := predict(t, calibrated(t, d, svm.Settings{Task: model.Novelty, Nu: 0.5}), d)
	slices.SortFunc(predictions, func(a, b model.Prediction) int { return cmp.Compare(a.Value, b.Value) })
	var ordinary []float64
	for _, p := range predictions {
		ordinary = append(ordinary, p.Probabilities[0])
		if (p.Probabilities[0]-0.5)*p.Value < 0 {
			t.Fatalf("%+v contradicts itself", p)
		}
	}
	want := []float64{0.001, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999}
	if !slices.Equal(slices.Compact(ordinary), want) {
		t.Errorf("the probabilities are %v", ordinary)
	}

	m, r := train(t, read("1 1:1\n1 1:2\n"), svm.Settings{Task: model.Novelty, Probability: true})
	_, err := m.WithProbabilities()
	testkit.WantError(t, err, "not calibrated")
	if !hasNote(r, "gives no probabilities") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
