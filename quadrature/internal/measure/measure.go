// Package measure holds weighted points, and the sums of a kernel over them.
// Package quadrature gives them their public names, and checks what a user passes.
package measure

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A Measure is a list of atoms: points with a weight each. A weight is a vector of
// complex components.
type Measure struct {
	Points [][]float64
	// Weights go by component, and then by atom.
	Weights [][]complex128
}

// New checks the points and the weights, and merges equal points.
func New[W float64 | complex128](points [][]float64, weights ...[]W) (*Measure, error) {
	components, err := CheckedValues("weights", points, weights)
	if err != nil {
		return nil, err
	}
	return Merged(points, components), nil
}

// Merged returns the measure in which equal points are one, with the sum of their weights.
func Merged(points [][]float64, weights [][]complex128) *Measure {
	var seen distinct.Set
	m := &Measure{Weights: make([][]complex128, len(weights))}
	for j, v := range points {
		atom, isNew := seen.Add(rows.Row{Values: v})
		if isNew {
			m.Append(v)
		}
		for o, w := range weights {
			m.Weights[o][atom] += w[j]
		}
	}
	return m
}

// CheckedValues returns the components as complex numbers, if the points pass
// [CheckPoints] and each component has a finite value for every point. Its errors
// call the values by the given name.
func CheckedValues[W float64 | complex128](name string, points [][]float64, components [][]W) ([][]complex128, error) {
	if len(components) == 0 {
		return nil, diag.Errorf("no %s are given", name)
	}
	checked := make([][]complex128, len(components))
	for o, values := range components {
		if len(values) != len(points) {
			return nil, diag.Errorf("%d %s for %d points", len(values), name, len(points))
		}
		switch values := any(values).(type) {
		case []complex128:
			checked[o] = slices.Clone(values)
		case []float64:
			checked[o] = cplx.FromReal(values)
		}
		for j, z := range checked[o] {
			if !cplx.Finite(z) {
				return nil, diag.Errorf("the %s must be finite, but that at index %d is %v", name, j, values[j])
			}
		}
	}
	return checked, CheckPoints(points)
}

// CheckPoints says which point, if any, is not finite or differs from the first in length.
func CheckPoints(points [][]float64) error {
	for j, v := range points {
		if len(v) != len(points[0]) {
			return diag.Errorf("the point at index %d has %d coordinates, but the first has %d",
				j, len(v), len(points[0]))
		}
		if !number.AllFinite(v...) {
			return diag.Errorf("the point at index %d is not finite", j)
		}
	}
	return nil
}

// Matrix returns points that pass [CheckPoints] as the rows of a matrix. There must be at least one.
func Matrix(points [][]float64) *rows.Matrix {
	return rows.Dense(len(points), len(points[0]), slices.Concat(points...))
}

// Append adds an atom of weight 0.
func (m *Measure) Append(point []float64) {
	m.Points = append(m.Points, point)
	for o := range m.Weights {
		m.Weights[o] = append(m.Weights[o], 0)
	}
}

// Len returns the number of atoms.
func (m *Measure) Len() int { return len(m.Points) }

// Dim returns the number of coordinates of a point. There must be at least one atom.
func (m *Measure) Dim() int { return len(m.Points[0]) }

// Weight returns the components of atom j's weight.
func (m *Measure) Weight(j int) []complex128 { return cplx.Column(m.Weights, j) }

// Sizes returns the Euclidean length of each weight.
func (m *Measure) Sizes() []float64 {
	sizes := make([]float64, m.Len())
	for j := range sizes {
		sizes[j] = cplx.Norm(m.Weight(j))
	}
	return sizes
}

// TotalVariation returns sum_j |w_j|.
func (m *Measure) TotalVariation() float64 {
	var sum float64
	for _, size := range m.Sizes() {
		sum += size
	}
	return sum
}

// EffectiveSize returns (sum_j |w_j|)^2 / sum_j |w_j|^2, or 0 for the zero measure.
func (m *Measure) EffectiveSize() float64 {
	total := m.TotalVariation()
	if total == 0 {
		return 0
	}
	var squares float64
	for _, size := range m.Sizes() {
		squares += size / total * size / total
	}
	return 1 / squares
}

// Eval returns the components of sum_j w_j phi(x, v_j).
func (m *Measure) Eval(phi Kernel, x []float64) []complex128 {
	sums := make([]complex128, len(m.Weights))
	for j, v := range m.Points {
		value := phi.Eval(x, v)
		for o, w := range m.Weights {
			sums[o] += value * w[j]
		}
	}
	return sums
}

// Minus returns m - other.
func (m *Measure) Minus(other *Measure) *Measure {
	weights := make([][]complex128, len(m.Weights))
	for o, w := range m.Weights {
		weights[o] = slices.Clone(w)
		for _, u := range other.Weights[o] {
			weights[o] = append(weights[o], -u)
		}
	}
	return Merged(slices.Concat(m.Points, other.Points), weights)
}
