package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// An Expansion is a set of functions of an encoded row x that share their atoms:
//
//	output(x) = Bias + sum_j Weights[j] * feature(x; atom Atoms[j])
//
// The atoms of an SVM are its support vectors.
type Expansion struct {
	Feature Feature `json:"feature,omitzero"`
	// Kernel serves a [Section] only.
	Kernel kernel.Kernel `json:"kernel,omitzero"`
	Atoms  *data.Matrix  `json:"-"`
	// Offsets has one for each atom of a neuron, and is empty for other features.
	Offsets []float64 `json:"-"`
	Outputs []Output  `json:"-"`
}

// An Output is one function of an expansion.
type Output struct {
	Bias float64
	// Atoms lists the atoms that have a weight, in rising order.
	Atoms   []int32
	Weights []float64
	// Sines weigh a wave's sine as Weights do its cosine. Other features have none.
	Sines []float64
}

func (e *Expansion) check(outputs, features int) error {
	if !featureNames.Has(e.Feature) || e.Feature == Section && e.Kernel.Rate() == 0 || e.Atoms == nil {
		return errors.New("an expansion needs atoms, and a feature or a kernel with a rate")
	}
	atoms, columns := e.Atoms.Dims()
	if columns != features || len(e.Outputs) != outputs {
		return fmt.Errorf("%d outputs on %d features, where %d on %d are needed", len(e.Outputs), columns, outputs, features)
	}
	if !soundIf(e.Feature.IsNeuron(), e.Offsets, atoms) {
		return errors.New("neurons need a finite offset each, and other features none")
	}
	for o, output := range e.Outputs {
		sound, last := finite(output.Bias) && len(output.Atoms) == len(output.Weights), int32(-1)
		sound = sound && soundIf(e.Feature == Fourier, output.Sines, len(output.Atoms))
		for j := 0; sound && j < len(output.Atoms); j++ {
			atom := output.Atoms[j]
			sound, last = atom > last && int(atom) < atoms && finite(output.Weights[j]), atom
		}
		if !sound {
			return fmt.Errorf("output %d needs a finite bias, and finite weights on atoms in rising order", o)
		}
	}
	return nil
}

// soundIf reports whether x has n finite numbers if it is needed, and else none.
func soundIf(needed bool, x []float64, n int) bool {
	if !needed {
		n = 0
	}
	return len(x) == n && !slices.ContainsFunc(x, func(v float64) bool { return !finite(v) })
}

// cosines returns waves as twice as many cosine neurons, by sin z = cos(z - pi/2).
func (e *Expansion) cosines() *Expansion {
	atoms, _ := e.Atoms.Dims()
	twice := &Expansion{Feature: Fourier, Offsets: slices.Repeat([]float64{0, -math.Pi / 2}, atoms)}
	rows := make([]int, 2*atoms)
	for i := range rows {
		rows[i] = i / 2
	}
	twice.Atoms = e.Atoms.Select(rows)
	for _, output := range e.Outputs {
		both := Output{Bias: output.Bias}
		for j, atom := range output.Atoms {
			both.Atoms, both.Weights = append(both.Atoms, 2*atom, 2*atom+1), append(both.Weights, output.Weights[j], output.Sines[j])
		}
		twice.Outputs = append(twice.Outputs, both)
	}
	return twice
}

// offsets returns those of a range of the atoms, if they have any.
func (e *Expansion) offsets(from, to int) []float64 {
	return e.Offsets[min(from, len(e.Offsets)):min(to, len(e.Offsets))]
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
