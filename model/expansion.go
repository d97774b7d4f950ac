package model

import (
	"errors"
	"fmt"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// An Expansion is a set of functions of an encoded row x that share their atoms:
//
//	output(x) = Bias + sum_j Weights[j] * Kernel(x, atom Atoms[j])
//
// The atoms of an SVM are its support vectors.
type Expansion struct {
	Kernel  kernel.Kernel `json:"kernel"`
	Atoms   *data.Matrix  `json:"-"`
	Outputs []Output      `json:"-"`
}

// An Output is one function of an expansion.
type Output struct {
	Bias float64
	// Atoms lists the atoms that have a weight, in rising order.
	Atoms   []int32
	Weights []float64
}

func (e *Expansion) check(outputs, features int) error {
	if e.Kernel.Rate() == 0 || e.Atoms == nil {
		return errors.New("an expansion needs atoms, and a kernel with a rate")
	}
	atoms, columns := e.Atoms.Dims()
	if columns != features || len(e.Outputs) != outputs {
		return fmt.Errorf("%d outputs on %d features, where %d on %d are needed", len(e.Outputs), columns, outputs, features)
	}
	for o, output := range e.Outputs {
		sound, last := finite(output.Bias) && len(output.Atoms) == len(output.Weights), int32(-1)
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

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
