package quadrature

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/closedform"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A Density gives a continuous measure by the components of its weight per unit
// of volume. It must be safe for concurrent use.
type Density func(v []float64) []complex128

// Ridgelet returns the ridgelet transform of a function, divided by its
// [RidgeletConstant]: a density r of Gaussian-derivative [Neuron] features with
//
//	f(x) = integral r(a, b) sigma(a.x - b) da db.
//
// The measure f holds the function: at each input, its value times the volume
// for which that input stands. The order j picks the analysing function
// (-1)^(j+1) He_{2j+1}(z) exp(-z^2/2), where He is a Hermite polynomial. Each order
// gives another measure for the same function, and higher ones need smaller slopes.
func Ridgelet(f *Measure, order int) (Density, error) {
	return closedform.Ridgelet(f.atomsOrNone(), order)
}

// RidgeletConstant returns (2 pi)^dim Gamma((2 order + 3 - dim) / 2), by which the
// plain transform's reconstruction multiplies a function of dim inputs. It is an
// error unless the order is admissible, that is 2 order + 3 > dim.
func RidgeletConstant(dim, order int) (float64, error) {
	return closedform.RidgeletConstant(dim, order)
}

// maxGrid bounds the points of a grid.
const maxGrid = 1 << 26

// Grid returns the density as a measure on a grid, by the trapezoid rule. Each
// axis lists the rising values of one coordinate.
func (r Density) Grid(ctx context.Context, axes ...[]float64) (*Measure, error) {
	points := [][]float64{nil}
	volumes := []float64{1}
	for _, axis := range axes {
		if len(axis) < 2 || !number.AllFinite(axis...) || !slices.IsSorted(axis) {
			return nil, diag.Errorf("an axis needs two or more finite values in rising order")
		}
		if len(points) > maxGrid/len(axis) {
			return nil, diag.Errorf("the grid has more than %d points", maxGrid).Advise("sample the density instead")
		}
		points, volumes = extendGrid(points, volumes, axis)
	}
	return r.discretise(ctx, points, volumes)
}

// extendGrid returns the product of a grid and one more axis.
func extendGrid(points [][]float64, volumes, axis []float64) (newPoints [][]float64, newVolumes []float64) {
	for i, v := range points {
		for at, x := range axis {
			newPoints = append(newPoints, append(slices.Clip(v), x))
			newVolumes = append(newVolumes, volumes[i]*measure.TrapezoidWidth(axis, at))
		}
	}
	return newPoints, newVolumes
}

// Sample returns an unbiased estimate of the density by importance sampling: size
// points of dim coordinates from Normal(0, width^2 I), each weighted by the density
// over size times the normal's. Its [Measure.EffectiveSize] tells how many count.
func (r Density) Sample(ctx context.Context, dim int, width float64, size int, seed uint64) (*Measure, error) {
	if dim < 1 || size < 1 || width <= 0 || !number.Finite(width) {
		return nil, diag.Errorf("a sample needs a dimension, a finite width and a size above 0")
	}
	points := random.Points(random.Normal(dim, width), random.New(seed), size)
	volumes := make([]float64, size)
	for i, v := range points {
		volumes[i] = 1 / (float64(size) * random.NormalDensity(v, width))
	}
	return r.discretise(ctx, points, volumes)
}

func (r Density) discretise(ctx context.Context, points [][]float64, volumes []float64) (*Measure, error) {
	if r == nil {
		return nil, diag.Errorf("the density is nil")
	}
	host, err := gram.NewHost(0)
	if err != nil {
		return nil, err
	}
	return wrapMeasure(measure.Discretise(ctx, host, r, points, volumes))
}
