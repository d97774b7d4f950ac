package quadrature_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func TestASmallModelFollowsABlendOverLearnedLayers(t *testing.T) {
	if testing.Short() {
		t.Skip("it learns a dozen layers")
	}
	for _, classes := range []int{0, 3} {
		draw := func(seed uint64) *data.Dataset {
			rng := testkit.Rand(seed)
			x := testkit.Matrix(rng, 240, 2, 1)
			y := testkit.Wave(rng, x, 0.1)
			if classes == 0 {
				return testkit.Must(data.FromMatrix(x).WithTarget(y))
			}
			labels := make([]string, len(y))
			for i, v := range y {
				labels[i] = fmt.Sprint("c", min(max(int((v+1)/2*float64(classes)), 0), classes-1))
			}
			return testkit.Must(data.FromMatrix(x).WithLabels(labels))
		}
		full, _, err := auto.Fit(t.Context(), draw(1), auto.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		small, _, err := quadrature.Compress(t.Context(), full, draw(1), quadrature.Settings{Atoms: 24})
		if err != nil {
			t.Fatal(err)
		}
		var answers [2][]model.Prediction
		for i, m := range []*model.Model{full, small} {
			m = testkit.Must(m.WithProbabilities())
			answers[i], _, err = m.Predict(t.Context(), draw(2), model.PredictOptions{})
			if err != nil {
				t.Fatal(err)
			}
		}
		var gap float64
		for row, want := range answers[0] {
			got := answers[1][row]
			gap += math.Abs(got.Value - want.Value)
			for c, p := range want.Probabilities {
				gap += math.Abs(got.Probabilities[c]-p) / 2
			}
		}
		parts := small.Parts()
		if atoms, _ := parts.Expansion.Atoms.Dims(); atoms > 24 || parts.Blend != nil || gap/240 > 0.06 {
			t.Errorf("%d classes: %d atoms are %v from the full model on average", classes, atoms, gap/240)
		}

		keepRate := quadrature.Settings{Atoms: 24, KeepRate: true}
		if _, _, err := quadrature.Compress(t.Context(), full, draw(1), keepRate); err == nil {
			t.Errorf("%d classes: a learned layer's rate was kept", classes)
		}
		onTraining := quadrature.Settings{Atoms: 8, Certify: draw(1)}
		if estimated, _ := compressed(t, full, draw(2), onTraining); estimated.Parts().Certificate != nil {
			t.Errorf("%d classes: the training rows gave a certificate", classes)
		}
		const maxLoss = 0.2
		onNew := quadrature.Settings{MaxLoss: maxLoss, Certify: draw(3)}
		certified, _, err := quadrature.Compress(t.Context(), full, draw(1), onNew)
		if err != nil {
			t.Fatal(err)
		}
		if atoms := atomsOf(certified); atoms > 24 {
			t.Errorf("%d classes: a loss of %v takes %d atoms", classes, maxLoss, atoms)
		}
	}
}

func TestASmallModelOfASkewedTargetIsNeverNegative(t *testing.T) {
	if testing.Short() {
		t.Skip("it learns several layers")
	}
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, 100, 2, 1)
	var y []float64
	for _, row := range testkit.Rows(x) {
		y = append(y, math.Exp(2*row[0]+row[1]))
	}
	d := testkit.Must(data.FromMatrix(x).WithTarget(y))
	full, _, err := auto.Fit(t.Context(), d, auto.Settings{})
	if err != nil || full.Parts().Bend == 0 {
		t.Fatalf("the full model has no bend, or the error %v", err)
	}
	small, _ := compressed(t, full, d, quadrature.Settings{Atoms: 2})
	for _, p := range answers(t, small, scattered(rng, 500, 2)) {
		if p.Value < -1e-9 {
			t.Fatalf("the small model answers %v", p.Value)
		}
	}
}
