package distil

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// networkSpec describes the network that moves the units. It works in coordinates
// (x - centre) * scale in which a unit's width is about 1, so that one step size
// suits all data.
func (f *fitter) networkSpec(u Units) gram.NetworkSpec {
	const centringRows = 2000
	sample := f.rotated.train.first(centringRows)
	spec := gram.NetworkSpec{
		Map:        u.mapping(),
		Units:      u.count(),
		Outputs:    sample.Outputs,
		Centre:     sample.mean(),
		Softmax:    f.problem.Classes,
		FixedWidth: f.problem.KeepWidth || !u.radial(),
	}
	rate := u.Kernel.Rate() * u.Kernel.Slope()
	switch {
	case u.Feature != model.Section:
		spec.Scale = 1 / sample.spread(spec.Centre)
	case !u.radial(): // a dot product, with no offset to take up a shift
		clear(spec.Centre)
		spec.Scale = math.Sqrt(rate)
	case u.Kernel.Base() == kernel.Gaussian:
		spec.Scale = math.Sqrt(rate)
	default:
		spec.Scale = rate
	}
	return spec
}

// A movingNet is a net in the coordinates of its network.
type movingNet[T simd.Float] struct {
	network *gram.Network[T]
	spec    gram.NetworkSpec
	start   Units
}

// newMovingNet starts from a net, whose weights and bias may be missing.
func newMovingNet[T simd.Float](ops *simd.Ops[T], pool *par.Pool, spec gram.NetworkSpec, n Net) movingNet[T] {
	network := gram.NewNetwork(ops, pool, spec)
	parameters, columns := network.Parameters, len(spec.Centre)
	for j := range spec.Units {
		atom := n.Units.Atoms.Row(j).Values
		scaled := parameters.Atoms[j*columns:][:columns]
		if n.Units.Feature == model.Section {
			for k, v := range atom {
				scaled[k] = T((v - spec.Centre[k]) * spec.Scale)
			}
			continue
		}
		// a.x + b = (a / scale).((x - centre) scale) + b + a.centre
		for k, v := range atom {
			scaled[k] = T(v / spec.Scale)
		}
		parameters.Offsets[j] = T(n.Units.Offsets[j] + dot(atom, spec.Centre))
	}
	convert(parameters.Weights, n.Weights)
	convert(parameters.Bias, n.Bias)
	network.Load()
	return movingNet[T]{network: network, spec: spec, start: n.Units}
}

// net returns the net as it stands, in the rows' coordinates, unless its atoms are not finite.
func (m movingNet[T]) net() (n Net, finite bool) {
	parameters, columns := m.network.Parameters, len(m.spec.Centre)
	u := m.start
	u.Offsets = slices.Clone(u.Offsets)
	values := toFloat64(parameters.Atoms)
	for j := range m.spec.Units {
		atom := values[j*columns:][:columns]
		if u.Feature == model.Section {
			for k, v := range atom {
				atom[k] = v/m.spec.Scale + m.spec.Centre[k]
			}
			continue
		}
		floats.Scale(m.spec.Scale, atom)
		u.Offsets[j] = float64(parameters.Offsets[j]) - dot(atom, m.spec.Centre)
	}
	var err error
	u.Atoms, err = data.NewDense(m.spec.Units, columns, values)
	if err != nil {
		return Net{}, false
	}
	if !m.spec.FixedWidth {
		u = u.sharpened(math.Exp(float64(parameters.Sharpness[0])))
	}
	return Net{Units: u, Weights: toFloat64(parameters.Weights), Bias: toFloat64(parameters.Bias)}, true
}
