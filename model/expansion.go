package model

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/projection"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/kernel"
)

// An Expansion is a set of functions of an encoded row x that share their atoms:
//
//	output(x) = Bias + sum_j Weights[j] * feature(x; atom Atoms[j])
//
// The atoms of an SVM are its support vectors.
type Expansion struct {
	// Projection, unless it is nil, takes x to the space of the atoms first.
	Projection *Projection `json:"-"`

	Feature Feature `json:"feature,omitzero"`
	// Kernel serves a [Section] only.
	Kernel kernel.Kernel `json:"kernel,omitzero"`
	Atoms  *data.Matrix  `json:"-"`
	// Offsets has one for each atom of a neuron, and is empty for other features.
	Offsets []float64 `json:"-"`
	Outputs []Output  `json:"-"`
	// Packed can take the place of Outputs, for [New]. It is nil in the parts that a model returns.
	Packed *PackedOutputs `json:"-"`
}

// A Projection is a learned layer. It maps an encoded row x to the point [x, ramps, waves] Map, and has:
//
//	Ramps, Waves []Unit
//	Map          *data.Matrix  // a row for each feature, ramp and wave; a column for each coordinate
type Projection = projection.Projection

// A Unit has a Feature, a Slope and an Offset, and is a function of t = Slope x[Feature] + Offset.
// A ramp is t kept within [0, 1], and a wave is cos t.
type Unit = projection.Unit

// An Output is one function of an expansion.
type Output struct {
	Bias float64
	// Atoms lists the atoms that have a weight, in rising order.
	Atoms   []int32
	Weights []float64
	// Sines weigh a wave's sine as Weights do its cosine. Other features have none.
	Sines []float64
}

// add gives a weight to an atom after all those that o has.
func (o *Output) add(atom int, weight float64) {
	o.Atoms = append(o.Atoms, int32(atom))
	o.Weights = append(o.Weights, weight)
}

func (e *Expansion) check(outputs, features int) error {
	isKernel := e.Feature == Section && e.Kernel.Rate() != 0
	if e.Atoms == nil || !isKernel && !e.Feature.IsNeuron() && e.Feature != Fourier {
		return diag.Errorf("an expansion needs atoms, and a feature or a kernel with a rate")
	}
	if e.Projection != nil {
		if err := projection.Check(e.Projection, features); err != nil {
			return err
		}
		features = e.Projection.Coordinates()
	}
	if e.Packed != nil && (e.Outputs != nil || !e.Packed.fits()) {
		return diag.Errorf("packed outputs need arrays that fit together, and no other outputs beside them")
	}
	atoms, columns := e.Atoms.Dims()
	if columns != features || e.outputCount() != outputs {
		const format = "%d outputs on %d features, where %d on %d are needed"
		return diag.Errorf(format, e.outputCount(), columns, outputs, features)
	}
	offsets := 0
	if e.Feature.IsNeuron() {
		offsets = atoms
	}
	if len(e.Offsets) != offsets || !number.AllFinite(e.Offsets...) {
		return diag.Errorf("neurons need a finite offset each, and other features none")
	}
	for o := range outputs {
		if output := e.output(o); !output.fits(e.Feature, atoms) || !output.isFinite() {
			return diag.Errorf("output %d needs a finite bias, and finite weights on atoms in rising order", o)
		}
	}
	return nil
}

// fits reports whether o lists some of so many atoms in rising order, with the weights that the feature needs.
func (o Output) fits(feature Feature, atoms int) bool {
	previous := int32(-1)
	for _, atom := range o.Atoms {
		if atom <= previous || int(atom) >= atoms {
			return false
		}
		previous = atom
	}
	sines := 0
	if feature == Fourier {
		sines = len(o.Atoms)
	}
	return len(o.Weights) == len(o.Atoms) && len(o.Sines) == sines
}

func (o Output) isFinite() bool {
	return number.Finite(o.Bias) && number.AllFinite(o.Weights...) && number.AllFinite(o.Sines...)
}

// sizeOf returns the size of some expansions in all.
func sizeOf(expansions []Expansion) predict.Size {
	size := predict.Size{Outputs: expansions[0].outputCount()}
	for _, e := range expansions {
		atoms, _ := e.Atoms.Dims()
		size.Atoms += atoms
		size.Numbers += rows.Entries(e.Atoms)
		for _, output := range e.Outputs {
			size.Numbers += len(output.Weights)
		}
		if e.Packed != nil {
			size.Numbers += len(e.Packed.Weights)
		}
	}
	return size
}

// term returns e as package predict takes it, to be evaluated within a tolerance.
func (e *Expansion) term(tolerance float64) predict.Term {
	if e.Feature == Fourier {
		e = e.cosines()
	}
	p := e.packed()
	return predict.Term{
		Projection: e.Projection,
		Map:        gram.Map{Feature: e.Feature, Kernel: e.Kernel},
		Atoms:      gram.Points{X: e.Atoms, Offsets: e.Offsets},
		Outputs:    predict.Outputs{Biases: p.Biases, Start: p.Start, Atoms: p.Atoms, Weights: p.Weights},
		Tolerance:  tolerance,
	}
}

// cosines returns waves as twice as many cosines with offsets, by sin z = cos(z - pi/2).
func (e *Expansion) cosines() *Expansion {
	atoms, _ := e.Atoms.Dims()
	eachTwice := make([]int, 2*atoms)
	for i := range eachTwice {
		eachTwice[i] = i / 2
	}
	doubled := &Expansion{
		Projection: e.Projection,
		Feature:    Fourier,
		Atoms:      e.Atoms.Select(eachTwice),
		Offsets:    slices.Repeat([]float64{0, -math.Pi / 2}, atoms),
	}
	for o := range e.outputCount() {
		output := e.output(o)
		both := Output{Bias: output.Bias}
		for j, atom := range output.Atoms {
			both.Atoms = append(both.Atoms, 2*atom, 2*atom+1)
			both.Weights = append(both.Weights, output.Weights[j], output.Sines[j])
		}
		doubled.Outputs = append(doubled.Outputs, both)
	}
	return doubled
}

// pairOutputs turns a score for each class into outputs for the pairs that vote for the same class.
func pairOutputs(scores []Output) []Output {
	const smallestNormal = 0x1p-1022
	outputs := pairs.Differences(scores)
	for o := range outputs {
		// Equal scores go to the first class, but a decision value of 0 to the second.
		if outputs[o].Bias == 0 {
			outputs[o].Bias = smallestNormal
		}
	}
	return outputs
}
