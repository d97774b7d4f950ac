package svm_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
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
	return testkit.Must(testkit.Must(model.Load(file(t, m))).WithProbabilities())
}

// Three unit normals on a line have known posteriors.
func TestProbabilitiesApproachTheTrueOnes(t *testing.T) {
	const rows = 900
	rng, x, y := testkit.Rand(1), make([]float64, rows), make([]float64, rows)
	for i := range x {
		y[i] = float64(i % 3)
		x[i] = 2*y[i] + rng.NormFloat64()
	}
	d := testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(rows, 1, x))).WithTarget(y))
	var shares []float64
	m := calibrated(t, d, svm.Settings{Kernel: testkit.Kernel("linear"), Progress: func(done float64) { shares = append(shares, done) }})
	if !slices.IsSorted(shares) || shares[len(shares)-1] < 1-1e-9 {
		t.Errorf("progress went %v", shares)
	}
	var distance, loss float64
	for i, p := range predict(t, m, d) {
		var truth [3]float64
		for c := range truth {
			truth[c] = math.Exp(-math.Pow(x[i]-2*float64(c), 2) / 2)
		}
		for c, q := range p.Probabilities {
			distance += math.Abs(q-truth[c]/(truth[0]+truth[1]+truth[2])) / (3 * rows)
		}
		if loss -= math.Log(p.Probabilities[i%3]) / rows; p.Label != fmt.Sprint(slices.Index(p.Probabilities, slices.Max(p.Probabilities))) {
			t.Fatalf("%+v is not its most probable class", p)
		}
	}
	testkit.Near(t, "mean error of a probability", distance, 0, 0.02)
	testkit.Near(t, "log loss", *testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{})).LogLoss, loss, 1e-12)
}

func TestLaplaceScaleIsTheNoiseInTheUsersUnits(t *testing.T) {
	const rows, scale = 1500, 30
	rng := testkit.Rand(2)
	x, y := testkit.Matrix(rng, rows, 1, 1), make([]float64, rows)
	for i := range y {
		y[i] = 5000 + 200*x.At(i, 0) + scale*(rng.ExpFloat64()-rng.ExpFloat64())
	}
	d := testkit.Must(data.FromMatrix(x).WithTarget(y))
	testkit.Near(t, "scale", predict(t, calibrated(t, d, svm.Settings{Kernel: testkit.Kernel("linear")}), d)[0].Spread, scale, scale/15)
}

func TestNoveltyProbabilitiesRiseWithTheDecision(t *testing.T) {
	d := data.FromMatrix(testkit.Matrix(testkit.Rand(3), 300, 2, 1))
	predictions := predict(t, calibrated(t, d, svm.Settings{Task: model.Novelty}), d)
	slices.SortFunc(predictions, func(a, b model.Prediction) int { return int(math.Copysign(1, a.Value-b.Value)) })
	var ordinary []float64
	for _, p := range predictions {
		if ordinary = append(ordinary, p.Probabilities[0]); (p.Probabilities[0]-0.5)*p.Value < 0 {
			t.Fatalf("%+v contradicts itself", p)
		}
	}
	if want := []float64{0.001, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999}; !slices.Equal(slices.Compact(ordinary), want) {
		t.Errorf("the probabilities are %v", ordinary)
	}

	m, r := train(t, read("1 1:1\n1 1:2\n"), svm.Settings{Task: model.Novelty, Probability: true})
	_, err := m.WithProbabilities()
	if testkit.WantError(t, err, "not calibrated"); !strings.Contains(fmt.Sprint(r.Notes), "gives no probabilities") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
