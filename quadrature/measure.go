package quadrature

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A Measure is an immutable set of atoms: distinct points with a weight each.
// A weight is a vector of complex components, and most often has just one.
type Measure struct{ atoms measure.Measure }

// NewMeasure returns the measure with the given points and one slice of weights
// for each component. Equal points merge into the first, and their weights add.
// It keeps the points, which must not change afterwards.
func NewMeasure[W float64 | complex128](points [][]float64, weights ...[]W) (*Measure, error) {
	return wrapMeasure(measure.New(points, weights...))
}

// wrapMeasure gives the result of an internal call its public type.
func wrapMeasure(atoms *measure.Measure, err error) (*Measure, error) {
	if err != nil {
		return nil, err
	}
	return &Measure{atoms: *atoms}, nil
}

// atomsOrNone returns m's atoms, or none if m is nil.
func (m *Measure) atomsOrNone() *measure.Measure {
	if m == nil {
		return &measure.Measure{}
	}
	return &m.atoms
}

// checkMeasures says why the measures cannot be compared under k.
func checkMeasures(k Kernel, measures ...*Measure) error {
	first := measures[0].atomsOrNone()
	for _, m := range measures {
		switch other := m.atomsOrNone(); {
		case k == nil || other.Weights == nil:
			return diag.Errorf("a kernel or a measure is missing; NewMeasure makes a measure")
		case len(other.Weights) != len(first.Weights):
			return diag.Errorf("one measure's weights have %d components, and the other's %d",
				len(first.Weights), len(other.Weights))
		case first.Len() > 0 && other.Len() > 0 && other.Dim() != first.Dim():
			return diag.Errorf("one measure's points have %d coordinates, and the other's %d", first.Dim(), other.Dim())
		}
	}
	return nil
}

// Len returns the number of atoms.
func (m *Measure) Len() int { return m.atoms.Len() }

// Points returns the atoms' points, which the caller must not change.
func (m *Measure) Points() [][]float64 { return slices.Clip(m.atoms.Points) }

// Weight returns the components of atom j's weight.
func (m *Measure) Weight(j int) []complex128 { return m.atoms.Weight(j) }

// TotalVariation returns sum_j |w_j|, where |w| is a weight's Euclidean length.
func (m *Measure) TotalVariation() float64 { return m.atoms.TotalVariation() }

// EffectiveSize returns (sum_j |w_j|)^2 / sum_j |w_j|^2: the number of equal
// weights that would be spread as widely as these.
func (m *Measure) EffectiveSize() float64 { return m.atoms.EffectiveSize() }

// Eval returns the components of sum_j w_j phi(x; v_j). For a feature that is the
// measure's network at the input x, and for a kernel its embedding at the point x.
func (m *Measure) Eval(phi Feature, x []float64) []complex128 { return m.atoms.Eval(phi, x) }
