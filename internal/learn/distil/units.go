package distil

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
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

// radial reports whether a unit is a function of a distance, not a dot product.
func (u Units) radial() bool { return u.Feature == model.Section && u.Kernel.Base().ShiftInvariant() }

func (u Units) l1() bool { return u.radial() && u.Kernel.Base() == kernel.L1 }

// hasWidth reports whether the units' shared width changes what they span.
func (u Units) hasWidth() bool {
	return u.radial() || u.Feature != model.Section && u.Feature != model.ReLU && u.movable()
}

// movable reports whether the atoms may move, which would fill sparse ones.
func (u Units) movable() bool { return !u.Atoms.Sparse() }

// pick returns the given units.
func (u Units) pick(which []int) Units {
	all := u.Offsets
	u.Atoms, u.Offsets = u.Atoms.Select(which), nil
	for i := 0; all != nil && i < len(which); i++ {
		u.Offsets = append(u.Offsets, all[which[i]])
	}
	return u
}

// first returns at most n of the units.
func (u Units) first(n int) Units { return u.pick(seq.Range(0, min(n, u.count()))) }

// sharpened returns the units with their width divided by factor, if that can be done.
func (u Units) sharpened(factor float64) Units {
	if u.radial() {
		if u.Kernel.Base() == kernel.Gaussian {
			factor *= factor
		}
		if k, err := u.Kernel.WithRate(u.Kernel.Rate() * factor); err == nil {
			u.Kernel = k
		}
		return u
	}
	n, columns := u.Atoms.Dims()
	values := make([]float64, 0, n*columns)
	for j := range n {
		values = append(values, u.Atoms.Row(j).Values...)
	}
	if atoms, err := data.NewDense(n, columns, scaled(values, factor)); err == nil {
		u.Atoms, u.Offsets = atoms, scaled(slices.Clone(u.Offsets), factor)
	}
	return u
}

// scaled multiplies x by factor, in place.
func scaled[T simd.Float](x []T, factor T) []T {
	for i := range x {
		x[i] *= factor
	}
	return x
}

// double returns the units' float64 arithmetic.
func (u Units) double(isa simd.ISA) *gram.Space[float64] {
	if u.Feature == model.Section {
		return gram.Measure(isa, u.Kernel, u.Atoms).Double()
	}
	return gram.Neurons(isa, gram.Activation(u.Feature), u.Atoms)
}

// A Net is units with a weight on every output.
type Net struct {
	Units
	Weights []float64 // by atom, then by output
	Bias    []float64
}

// Expansion returns the net, with its outputs multiplied by factor.
func (n Net) Expansion(factor float64) model.Expansion {
	e := model.Expansion{Feature: n.Feature, Kernel: n.Kernel, Atoms: n.Atoms}
	if n.Feature.IsNeuron() {
		e.Offsets = n.Offsets
	}
	for o, bias := range n.Bias {
		output := model.Output{Bias: factor * bias}
		for j := range n.count() {
			w := factor * n.Weights[j*len(n.Bias)+o]
			if n.Feature == model.Fourier { // cos(z + b) = cos b cos z - sin b sin z
				sin, cos := math.Sincos(n.Offsets[j])
				w, output.Sines = w*cos, append(output.Sines, -w*sin)
			}
			output.Atoms, output.Weights = append(output.Atoms, int32(j)), append(output.Weights, w)
		}
		e.Outputs = append(e.Outputs, output)
	}
	return e
}
