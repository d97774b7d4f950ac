package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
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
		parts.PerClass = true
		parts.Expansion = model.Expansion{Feature: feature, Atoms: atoms, Outputs: parts.Expansion.Outputs[2:]}
		_, err := model.New(parts)
		testkit.WantError(t, err, "finite") // it has no offsets or sines yet

		e := &parts.Expansion
		numbers := testkit.Rows(testkit.Matrix(rng, 1, 300, 1))[0]
		if feature.IsNeuron() {
			e.Offsets = numbers
		} else {
			for o := range e.Outputs {
				e.Outputs[o].Sines = numbers[:len(e.Outputs[o].Weights)]
			}
		}
		m := reloaded(testkit.Must(model.New(parts)))
		for i, batch := range predict(t, m, data.FromMatrix(x)) {
			row := x.Row(i).Values
			scores := outputsByDefinition(e, activation, row)
			single := testkit.Must(m.NewPredictor().Predict(row))
			for _, got := range []model.Prediction{batch, single} {
				testkit.Near(t, feature.String()+", b against d", got.Decisions[4], scores[1]-scores[3], 1e-11)
				if got.Label != parts.Labels[slices.Index(scores, slices.Max(scores))] {
					t.Fatalf("%v: %s wins with the scores %v", feature, got.Label, scores)
				}
			}
		}
	}
}

func outputsByDefinition(e *model.Expansion, activation func(float64) float64, row []float64) []float64 {
	dot := testkit.Kernel("linear")
	outputs := make([]float64, len(e.Outputs))
	for o, output := range e.Outputs {
		outputs[o] = output.Bias
		for j, atom := range output.Atoms {
			z := dot.Eval(e.Atoms.Row(int(atom)).Values, row)
			if e.Feature.IsNeuron() {
				outputs[o] += output.Weights[j] * activation(z+e.Offsets[atom])
			} else {
				outputs[o] += output.Weights[j]*math.Cos(z) + output.Sines[j]*math.Sin(z)
			}
		}
	}
	return outputs
}
