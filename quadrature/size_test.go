package quadrature

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// randomExpansion has outputs that each use the given share of the atoms, some of which repeat.
func randomExpansion(rng *rand.Rand, feature model.Feature, fill, share float64) model.Expansion {
	rows := append(seq.Range(0, 60), 3, 3, 7)
	e := model.Expansion{Feature: feature, Kernel: testkit.Kernel("l2,rate=0.4,depth=1"), Atoms: testkit.Matrix(rng, 60, 40, fill).Select(rows)}
	if feature.IsNeuron() {
		e.Offsets = seq.Pick(Normal(60, 1)(rng), rows)
	}
	for range 5 {
		var output model.Output
		for j := range rows {
			if rng.Float64() < share {
				output.Atoms, output.Weights = append(output.Atoms, int32(j)), append(output.Weights, rng.NormFloat64())
			}
		}
		if feature == model.Fourier {
			output.Sines = Normal(len(output.Atoms), 1)(rng)
		}
		e.Outputs = append(e.Outputs, output)
	}
	return e
}

func outputMeasure(e model.Expansion, o int) *Measure {
	var (
		points  [][]float64
		weights []complex128
	)
	rows, output := testkit.Rows(e.Atoms), e.Outputs[o]
	for j, atom := range output.Atoms {
		v, w := rows[atom], complex(output.Weights[j], 0)
		if e.Feature.IsNeuron() {
			v = append(v, -e.Offsets[atom])
		}
		if e.Feature == model.Fourier {
			mirrored := make([]float64, len(v))
			for i := range v {
				mirrored[i] = -v[i]
			}
			points, weights = append(points, mirrored), append(weights, (w+complex(0, output.Sines[j]))/2)
			w = (w - complex(0, output.Sines[j])) / 2
		}
		points, weights = append(points, v), append(weights, w)
	}
	return testkit.Must(NewMeasure(points, weights))
}

func TestSizesMatchTheMeasures(t *testing.T) {
	rng := testkit.Rand(1)
	for _, feature := range []model.Feature{model.Section, model.Tanh, model.Fourier} {
		for _, c := range []struct{ fill, share float64 }{{1, 1}, {0.1, 1}, {1, 0.1}, {0.1, 0.1}, {1, 0}} {
			a, b := randomExpansion(rng, feature, c.fill, c.share), randomExpansion(rng, feature, 1, c.share)
			k := Func(RealKernel(a.Kernel).Eval)
			if feature != model.Section {
				k = RealKernel(testkit.Kernel("gaussian,rate=0.5")).Eval
			}
			sizes, distances := testkit.Must(normsOf(t.Context(), 0, a)), testkit.Must(expansionMMD(t.Context(), a, b, 0))
			for o := range a.Outputs {
				mu := outputMeasure(a, o)
				testkit.Near(t, "total variation", sizes[o].TotalVariation, mu.TotalVariation(), 1e-11)
				testkit.Near(t, "norm", sizes[o].KernelNorm, testkit.Must(Norm(t.Context(), k, mu)), 1e-10)
				testkit.Near(t, "MMD", distances[o], testkit.Must(MMD(t.Context(), k, mu, outputMeasure(b, o))), 1e-10)
			}
		}
	}
	e := randomExpansion(rng, model.Section, 1, 1)
	e.Kernel = testkit.Kernel("sigmoid,rate=1")
	if size := testkit.Must(normsOf(t.Context(), 0, e))[0]; !math.IsNaN(size.KernelNorm) || size.TotalVariation == 0 {
		t.Errorf("a kernel that is not definite gave %+v", size)
	}
}
