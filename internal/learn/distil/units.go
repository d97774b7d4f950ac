package distil

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Units are features without weights. A wave is one cosine, with its phase as its offset.
type Units struct {
	Feature model.Feature
	Kernel  kernel.Kernel
	Atoms   *data.Matrix
	Offsets []float64 // nil for sections
}

func (u Units) count() int {
	n, _ := u.Atoms.Dims()
	return n
}

func (u Units) mapping() gram.Map { return gram.Map{Feature: u.Feature, Kernel: u.Kernel} }

// radial reports whether a unit is a function of a distance, not a dot product.
func (u Units) radial() bool { return u.Feature == model.Section && u.Kernel.Base().ShiftInvariant() }

// movable reports whether the atoms may move, which would fill sparse ones.
func (u Units) movable() bool { return !u.Atoms.Sparse() }

// hasWidth reports whether the units' shared width changes what they span.
func (u Units) hasWidth() bool {
	if u.Feature == model.Section {
		return u.radial()
	}
	return u.Feature != model.ReLU && u.movable()
}

// pick returns the given units.
func (u Units) pick(which []int) Units {
	picked := Units{Feature: u.Feature, Kernel: u.Kernel, Atoms: u.Atoms.Select(which)}
	if u.Offsets != nil && len(which) > 0 {
		picked.Offsets = seq.Pick(u.Offsets, which)
	}
	return picked
}

// first returns at most n of the units.
func (u Units) first(n int) Units { return u.pick(seq.Range(0, min(n, u.count()))) }

// sharpened returns the units with their width divided by factor, or as they are
// if that would overflow.
func (u Units) sharpened(factor float64) Units {
	if u.radial() {
		if u.Kernel.Base() == kernel.Gaussian { // whose rate multiplies a squared distance
			factor *= factor
		}
		if k, err := u.Kernel.WithRate(u.Kernel.Rate() * factor); err == nil {
			u.Kernel = k
		}
		return u
	}
	n, columns := u.Atoms.Dims()
	slopes := make([]float64, n*columns)
	for j := range n {
		floats.ScaleTo(slopes[j*columns:][:columns], factor, u.Atoms.Row(j).Values)
	}
	if atoms, err := data.NewDense(n, columns, slopes); err == nil {
		u.Atoms = atoms
		u.Offsets = slices.Clone(u.Offsets)
		floats.Scale(factor, u.Offsets)
	}
	return u
}

// A Net is units with a weight on every output.
type Net struct {
	Units   Units
	Weights []float64 // by unit, then by output
	Bias    []float64
}

// Expansion returns the net, with its outputs multiplied by factor.
func (n Net) Expansion(factor float64) model.Expansion {
	u := n.Units
	e := model.Expansion{Feature: u.Feature, Kernel: u.Kernel, Atoms: u.Atoms}
	if u.Feature.IsNeuron() {
		e.Offsets = u.Offsets
	}
	for o, bias := range n.Bias {
		output := model.Output{Bias: factor * bias}
		for j := range u.count() {
			w := factor * n.Weights[j*len(n.Bias)+o]
			if u.Feature == model.Fourier { // cos(z + b) = cos b cos z - sin b sin z
				sin, cos := math.Sincos(u.Offsets[j])
				output.Sines = append(output.Sines, -w*sin)
				w *= cos
			}
			output.Atoms = append(output.Atoms, int32(j))
			output.Weights = append(output.Weights, w)
		}
		e.Outputs = append(e.Outputs, output)
	}
	return e
}
