package model_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

func TestNeuronsAndWavesMatchTheirDefinitions(t *testing.T) {
	rng := testkit.Rand(3)
	atoms, x := testkit.Matrix(rng, 300, 3, 1), testkit.Matrix(rng, 40, 3, 1)
	for feature, activation := range map[model.Feature]func(float64) float64{
		model.GaussianDerivative: func(z float64) float64 { return -z * math.Exp(-z*z/2) },
		model.ReLU:               func(z float64) float64 { return max(z, 0) },
		model.Tanh:               math.Tanh,
		model.Sigmoid:            func(z float64) float64 { return 1 / (1 + math.Exp(-z)) },
		model.Fourier:            math.Cos,
	} {
		parts := randomParts(atoms, "gaussian", 1)
		e := &parts.Expansion
		parts.PerClass, e.Feature, e.Kernel, e.Outputs = true, feature, kernel.Kernel{}, e.Outputs[2:]
		_, err := model.New(parts)
		testkit.WantError(t, err, "finite") // it has no offsets or sines yet
		offsets := testkit.Rows(testkit.Matrix(rng, 1, 300, 1))[0]
		for o := range e.Outputs {
			if feature.IsNeuron() {
				e.Offsets = offsets
			} else {
				e.Outputs[o].Sines = offsets[:len(e.Outputs[o].Weights)]
			}
		}
		var file bytes.Buffer
		testkit.Must(0, testkit.Must(model.New(parts)).Write(&file))
		m, dot := testkit.Must(model.Load(file.Bytes())), testkit.Kernel("linear")
		for i, p := range predict(t, m, data.FromMatrix(x)) {
			scores, best := make([]float64, 4), 0
			for o, output := range e.Outputs {
				scores[o] = output.Bias
				for j, atom := range output.Atoms {
					if z := dot.Eval(atoms.Row(int(atom)).Values, x.Row(i).Values); feature.IsNeuron() {
						scores[o] += output.Weights[j] * activation(z+offsets[atom])
					} else {
						scores[o] += output.Weights[j]*math.Cos(z) + output.Sines[j]*math.Sin(z)
					}
				}
				if scores[o] > scores[best] {
					best = o
				}
			}
			for _, got := range []model.Prediction{p, testkit.Must(m.NewPredictor().Predict(x.Row(i).Values))} {
				testkit.Near(t, feature.String()+", b against d", got.Decisions[4], scores[1]-scores[3], 1e-11)
				if got.Label != parts.Labels[best] {
					t.Fatalf("%v: %s wins with the scores %v", feature, got.Label, scores)
				}
			}
		}
	}
}

func TestCertificatesRoundBoundsUp(t *testing.T) {
	c := model.Certificate{Rows: 1000, Confidence: 0.95, Disagreement: &model.Disagreement{Disagreements: 6, DisagreementBound: 0.011812}}
	if want := "With 95% confidence, this model and the full one disagree on at most 1.19% of rows; they did on 6 of the 1000 held out."; c.String() != want {
		t.Errorf("got %q", c.String())
	}
}
