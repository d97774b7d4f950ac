package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// constantParts returns a classifier of four labels whose outputs are the given numbers.
func constantParts(outputs []float64, sigmoids []model.PairSigmoid) model.Parts {
	x := testkit.Must(data.NewDense(1, 1, []float64{0}))
	p := model.Parts{
		Task:        model.Classify,
		Encoding:    unscaled(x),
		Expansion:   model.Expansion{Kernel: testkit.Kernel("linear,rate=1"), Atoms: x},
		PerClass:    len(outputs) == 4,
		Labels:      []string{"a", "b", "c", "d"},
		Calibration: &model.Calibration{Sigmoids: sigmoids},
	}
	for _, bias := range outputs {
		p.Expansion.Outputs = append(p.Expansion.Outputs, model.Output{Bias: bias})
	}
	return p
}

// Pairs whose odds are those of some probabilities couple to just these.
func TestCouplingRecoversConsistentProbabilities(t *testing.T) {
	want := []float64{0.1, 0.15, 0.7, 0.05}
	var scores, pairs []float64
	for i, p := range want {
		scores = append(scores, math.Log(p))
		for _, q := range want[i+1:] {
			pairs = append(pairs, math.Log(p/q))
		}
	}
	plain := slices.Repeat([]model.PairSigmoid{{A: -1}}, 6)
	// These scores favour the first class by 5, and the sigmoids of its pairs take that back.
	tiltedScores := slices.Concat([]float64{scores[0] + 5}, scores[1:])
	tilted := slices.Concat(slices.Repeat([]model.PairSigmoid{{A: -1, B: 5}}, 3), plain[3:])
	for name, c := range map[string]struct {
		parts     model.Parts
		vote      string
		tolerance float64
	}{
		"pairs":   {constantParts(pairs, plain), "c", 3e-3},
		"softmax": {constantParts(scores, plain), "c", 1e-15},
		"scores":  {constantParts(tiltedScores, tilted), "a", 3e-3},
	} {
		predictor := testkit.Must(testkit.Must(model.New(c.parts)).WithProbabilities()).NewPredictor()
		row := []float64{1}
		p := testkit.Must(predictor.Predict(row))
		for class, q := range want {
			testkit.Near(t, name, p.Probabilities[class], q, c.tolerance)
		}
		allocations := testing.AllocsPerRun(10, func() { testkit.Must(predictor.Predict(row)) })
		if p.Label != "c" || p.Vote != c.vote || allocations > 0 {
			t.Errorf("%s: %+v, with %v allocations", name, p, allocations)
		}
	}
}

func TestABadCalibrationIsRefused(t *testing.T) {
	for _, sigmoids := range [][]model.PairSigmoid{nil, slices.Repeat([]model.PairSigmoid{{A: math.NaN()}}, 6)} {
		_, err := model.New(constantParts(make([]float64, 6), sigmoids))
		testkit.WantError(t, err, "a finite sigmoid for each pair")
	}
}
