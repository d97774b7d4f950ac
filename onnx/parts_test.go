package onnx_test

import (
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// randomParts returns an expansion of a feature or a kernel, with random weights.
// As in an SVM, the more outputs there are, the fewer of them use each atom.
func randomParts(rng *rand.Rand, atoms *data.Matrix, feature string, outputs int) model.Parts {
	n, width := atoms.Dims()
	e := model.Expansion{Atoms: atoms}
	if e.Feature.UnmarshalText([]byte(feature)) != nil {
		e.Feature = model.Section
		e.Kernel = testkit.Kernel(feature)
	}
	for len(e.Offsets) < n && e.Feature.IsNeuron() {
		e.Offsets = append(e.Offsets, rng.NormFloat64())
	}
	for range outputs {
		o := model.Output{Bias: rng.NormFloat64()}
		for atom := range int32(n) {
			if rng.IntN(outputs) > 15 {
				continue
			}
			o.Atoms = append(o.Atoms, atom)
			o.Weights = append(o.Weights, rng.NormFloat64())
			if e.Feature == model.Fourier {
				o.Sines = append(o.Sines, rng.NormFloat64())
			}
		}
		e.Outputs = append(e.Outputs, o)
	}
	encoding := testkit.Must(data.NewArrayEncoding(data.ArrayLayout{Width: width, FirstIndex: 1}))
	return model.Parts{Expansion: e, Encoding: encoding}
}

// classifier returns a random one, with a calibration.
func classifier(rng *rand.Rand, atoms *data.Matrix, feature string, labels []string, perClass bool) model.Parts {
	k := len(labels)
	c := &model.Calibration{Sigmoids: make([]model.PairSigmoid, k*(k-1)/2)}
	for i := range c.Sigmoids {
		c.Sigmoids[i] = model.PairSigmoid{A: -2 * rng.Float64(), B: rng.NormFloat64()}
	}
	outputs := len(c.Sigmoids)
	if perClass {
		outputs = k
	}
	p := randomParts(rng, atoms, feature, outputs)
	p.Task = model.Classify
	p.Labels = labels
	p.PerClass = perClass
	p.Calibration = c
	p.Positive = slices.Max(labels)
	return p
}
