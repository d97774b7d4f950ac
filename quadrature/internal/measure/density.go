package measure

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A Density gives a continuous measure by the components of its weight per unit of volume.
type Density = func(v []float64) []complex128

// Discretise returns the measure whose weight at each point is the density there times a volume.
func Discretise(
	ctx context.Context, host gram.Host, density Density, points [][]float64, volumes []float64,
) (*Measure, error) {
	values, err := Tabulate(ctx, host, max(len(density(points[0])), 1), points, density)
	if err != nil {
		return nil, err
	}
	return FromValues(points, values, volumes)
}

// FromValues is [Discretise], given each component of the density at the points.
func FromValues(points [][]float64, values []cplx.Vector, volumes []float64) (*Measure, error) {
	weights := cplx.Zeros(len(values), len(points))
	for o, value := range values {
		for i, volume := range volumes {
			weights[o][i] = cplx.Scale(volume, value.At(i))
		}
	}
	return New(points, weights...)
}

// TrapezoidWidth returns the weight of axis[at] in the trapezoid rule: half the
// distance between its neighbours on the rising axis.
func TrapezoidWidth(axis []float64, at int) float64 {
	return (axis[min(at+1, len(axis)-1)] - axis[max(at-1, 0)]) / 2
}
