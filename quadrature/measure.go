package quadrature

import (
	"errors"
	"fmt"
	"math/cmplx"
	"slices"

	"github.com/kernwright/kernwright/data"
)

// A Measure is an immutable set of atoms: distinct points with a weight each.
// A weight is a vector of complex components, and most often has just one.
type Measure struct {
	points  [][]float64
	weights [][]complex128 // by component, then by atom
}

// NewMeasure returns the measure with the given points and one slice of weights
// for each component. Equal points merge into the first, and their weights add.
// It keeps the points, which must not change afterwards.
func NewMeasure[W float64 | complex128](points [][]float64, weights ...[]W) (*Measure, error) {
	components, err := checkedColumns("weights", points, weights)
	if err != nil {
		return nil, err
	}
	return merged(points, components), nil
}

func merged(points [][]float64, weights [][]complex128) *Measure {
	var seen register
	m := &Measure{weights: make([][]complex128, len(weights))}
	for j, v := range points {
		at, isNew := seen.enter(data.Row{Values: v})
		if isNew {
			m.points = append(m.points, v)
		}
		for o, w := range weights {
			if isNew {
				m.weights[o] = append(m.weights[o], 0)
			}
			m.weights[o][at] += w[j]
		}
	}
	return m
}

// checkedColumns returns the slices as complex numbers, if each has a finite one
// for every point and the points are sound.
func checkedColumns[W float64 | complex128](what string, points [][]float64, columns [][]W) ([][]complex128, error) {
	if len(columns) == 0 {
		return nil, fmt.Errorf("no %s are given", what)
	}
	checked := grid[complex128](len(columns), len(points))
	for o, column := range columns {
		if len(column) != len(points) {
			return nil, fmt.Errorf("%d %s for %d points", len(column), what, len(points))
		}
		switch column := any(column).(type) {
		case []complex128:
			copy(checked[o], column)
		case []float64:
			for j, x := range column {
				checked[o][j] = complex(x, 0)
			}
		}
		if j := slices.IndexFunc(checked[o], func(z complex128) bool { return cmplx.IsNaN(z) || cmplx.IsInf(z) }); j >= 0 {
			return nil, fmt.Errorf("the %s must be finite, but that at index %d is %v", what, j, column[j])
		}
	}
	return checked, checkPoints(points)
}

func checkPoints(points [][]float64) error {
	for j, v := range points {
		if len(v) != len(points[0]) {
			return fmt.Errorf("the point at index %d has %d coordinates, but the first has %d", j, len(v), len(points[0]))
		}
		if !allFinite(v) {
			return fmt.Errorf("the point at index %d is not finite", j)
		}
	}
	return nil
}

var errNoMeasure = errors.New("a kernel or a measure is missing; NewMeasure makes a measure")

// checkMeasures says why the measures cannot be compared under k.
func checkMeasures(k Kernel, measures ...*Measure) error {
	for _, m := range measures {
		if k == nil || m == nil || m.weights == nil {
			return errNoMeasure
		}
		first := measures[0]
		if len(m.weights) != len(first.weights) {
			return fmt.Errorf("one measure's weights have %d components, and the other's %d", len(first.weights), len(m.weights))
		}
		if m.Len() > 0 && first.Len() > 0 && len(m.points[0]) != len(first.points[0]) {
			return fmt.Errorf("one measure's points have %d coordinates, and the other's %d", len(first.points[0]), len(m.points[0]))
		}
	}
	return nil
}

// Len returns the number of atoms.
func (m *Measure) Len() int { return len(m.points) }

// Points returns the atoms' points, which the caller must not change.
func (m *Measure) Points() [][]float64 { return slices.Clip(m.points) }

// Weight returns the components of atom j's weight.
func (m *Measure) Weight(j int) []complex128 { return across(m.weights, j) }

// sizes returns the Euclidean length of each weight.
func (m *Measure) sizes() []float64 {
	sizes := make([]float64, m.Len())
	for j := range sizes {
		sizes[j] = length(m.Weight(j))
	}
	return sizes
}

// TotalVariation returns sum_j |w_j|, where |w| is a weight's Euclidean length.
func (m *Measure) TotalVariation() (sum float64) {
	for _, size := range m.sizes() {
		sum += size
	}
	return sum
}

// EffectiveSize returns (sum_j |w_j|)^2 / sum_j |w_j|^2: the number of equal
// weights that would be spread as widely as these.
func (m *Measure) EffectiveSize() float64 {
	var squares float64
	total := m.TotalVariation()
	if total == 0 {
		return 0
	}
	for _, size := range m.sizes() {
		squares += size / total * size / total
	}
	return 1 / squares
}

// Eval returns the components of sum_j w_j phi(x; v_j). For a feature that is the
// measure's network at the input x, and for a kernel its embedding at the point x.
func (m *Measure) Eval(phi Feature, x []float64) []complex128 {
	sums := make([]complex128, len(m.weights))
	for j, v := range m.points {
		value := phi.Eval(x, v)
		for o, w := range m.weights {
			sums[o] += value * w[j]
		}
	}
	return sums
}

// minus returns m - other.
func (m *Measure) minus(other *Measure) *Measure {
	weights := make([][]complex128, len(m.weights))
	for o, w := range m.weights {
		weights[o] = slices.Clone(w)
		for _, u := range other.weights[o] {
			weights[o] = append(weights[o], -u)
		}
	}
	return merged(slices.Concat(m.points, other.points), weights)
}
