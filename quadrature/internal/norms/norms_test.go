package norms

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// randomExpansion has outputs that each use the given share of the atoms, some of which repeat.
func randomExpansion(rng *rand.Rand, feature model.Feature, fill, share float64) model.Expansion {
	atoms := append(seq.Range(0, 60), 3, 3, 7)
	e := model.Expansion{
		Feature: feature,
		Kernel:  testkit.Kernel("l2,rate=0.4,depth=1"),
		Atoms:   testkit.Matrix(rng, 60, 40, fill).Select(atoms),
	}
	if feature.IsNeuron() {
		e.Offsets = seq.Pick(random.Normal(60, 1)(rng), atoms)
	}
	for range 5 {
		var output model.Output
		for j := range atoms {
			if rng.Float64() < share {
				output.Atoms = append(output.Atoms, int32(j))
				output.Weights = append(output.Weights, rng.NormFloat64())
			}
		}
		if feature == model.Fourier {
			output.Sines = random.Normal(len(output.Atoms), 1)(rng)
		}
		e.Outputs = append(e.Outputs, output)
	}
	return e
}

// outputMeasure writes one output as a measure, atom by atom.
func outputMeasure(e model.Expansion, o int) *measure.Measure {
	var points [][]float64
	var weights []complex128
	atoms := testkit.Rows(e.Atoms)
	output := e.Outputs[o]
	for j, atom := range output.Atoms {
		v := atoms[atom]
		w := complex(output.Weights[j], 0)
		if e.Feature.IsNeuron() {
			v = append(v, -e.Offsets[atom])
		}
		if e.Feature == model.Fourier {
			sine := complex(0, output.Sines[j])
			points = append(points, floats.ScaleTo(make([]float64, len(v)), -1, v))
			weights = append(weights, (w+sine)/2)
			w = (w - sine) / 2
		}
		points = append(points, v)
		weights = append(weights, w)
	}
	return testkit.Must(measure.New(points, weights))
}

func TestNormsMatchTheMeasures(t *testing.T) {
	rng := testkit.Rand(1)
	host := testkit.Must(gram.NewHost(0))
	for _, feature := range []model.Feature{model.Section, model.Tanh, model.Fourier} {
		for _, c := range []struct{ fill, share float64 }{{1, 1}, {0.1, 1}, {1, 0.1}, {0.1, 0.1}, {1, 0}} {
			a := randomExpansion(rng, feature, c.fill, c.share)
			b := randomExpansion(rng, feature, 1, c.share)
			k := measure.Real{Kernel: a.Kernel}
			if feature != model.Section {
				k.Kernel = testkit.Kernel("gaussian,rate=0.5")
			}
			scalarNorm := func(mu *measure.Measure) float64 {
				return math.Sqrt(testkit.Must(measure.SquaredNorm(t.Context(), host, measure.Func(k.Eval), mu)))
			}
			norms := testkit.Must(Of(t.Context(), a, 0))
			distances := testkit.Must(MMD(t.Context(), a, b, 0))
			for o := range a.Outputs {
				mu := outputMeasure(a, o)
				testkit.Near(t, "total variation", norms[o].TotalVariation, mu.TotalVariation(), 1e-11)
				testkit.Near(t, "norm", norms[o].KernelNorm, scalarNorm(mu), 1e-10)
				testkit.Near(t, "MMD", distances[o], scalarNorm(mu.Minus(outputMeasure(b, o))), 1e-10)
			}
		}
	}
}

func TestAKernelThatIsNotDefiniteHasNoNorm(t *testing.T) {
	e := randomExpansion(testkit.Rand(2), model.Section, 1, 1)
	e.Kernel = testkit.Kernel("sigmoid,rate=1")
	if n := testkit.Must(Of(t.Context(), e, 0))[0]; !math.IsNaN(n.KernelNorm) || n.TotalVariation == 0 {
		t.Errorf("got %+v", n)
	}
}
