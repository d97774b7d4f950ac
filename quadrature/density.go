package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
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
	if f == nil || f.Len() == 0 {
		return nil, errors.New("the function has no values; NewMeasure holds them")
	}
	dim := len(f.points[0])
	constant, err := RidgeletConstant(dim, order)
	if err != nil {
		return nil, err
	}
	factor := float64(2*(order%2)-1) / constant
	analysing := Func(func(v, x []float64) complex128 {
		z := floats.Dot(v[:dim], x) - v[dim]
		before, hermite := 0.0, math.Exp(-z*z/2)
		for n := range 2*order + 1 {
			before, hermite = hermite, z*hermite-float64(n)*before
		}
		return complex(factor*hermite, 0)
	})
	return func(v []float64) []complex128 {
		if len(v) != dim+1 {
			return nil
		}
		return f.Eval(analysing, v)
	}, nil
}

// RidgeletConstant returns (2 pi)^dim Gamma((2 order + 3 - dim) / 2), by which the
// plain transform's reconstruction multiplies a function of dim inputs. It is an
// error unless the order is admissible, that is 2 order + 3 > dim.
func RidgeletConstant(dim, order int) (float64, error) {
	if dim < 1 || order < 0 || 2*order+3 <= dim {
		return 0, fmt.Errorf("order %d is not admissible for inputs of length %d; use %d or more", order, dim, max(dim-1, 0)/2)
	}
	constant := math.Pow(2*math.Pi, float64(dim)) * math.Gamma(float64(2*order+3-dim)/2)
	if math.IsInf(constant, 0) {
		return 0, fmt.Errorf("the constant of order %d overflows for inputs of length %d", order, dim)
	}
	return constant, nil
}

// Grid returns the density as a measure on a grid, by the trapezoid rule. Each
// axis lists the rising values of one coordinate.
func (r Density) Grid(ctx context.Context, axes ...[]float64) (*Measure, error) {
	points, volumes := [][]float64{nil}, []float64{1}
	for _, axis := range axes {
		if len(axis) < 2 || !allFinite(axis) || !slices.IsSorted(axis) {
			return nil, errors.New("an axis needs two or more finite values in rising order")
		}
		if len(points) > maxGrid/len(axis) {
			return nil, fmt.Errorf("the grid has more than %d points; sample the density instead", maxGrid)
		}
		coarse, coarseVolumes := points, volumes
		points, volumes = nil, nil
		for i, v := range coarse {
			for at, x := range axis {
				points, volumes = append(points, append(slices.Clip(v), x)), append(volumes, coarseVolumes[i]*cellWidth(axis, at))
			}
		}
	}
	return r.weigh(ctx, points, volumes)
}

const maxGrid = 1 << 26

// cellWidth returns half the distance between the neighbours of a rising value.
func cellWidth(values []float64, at int) float64 {
	return (values[min(at+1, len(values)-1)] - values[max(at-1, 0)]) / 2
}

// Sample returns an unbiased estimate of the density by importance sampling: size
// points of dim coordinates from Normal(0, width^2 I), each weighted by the density
// over size times the normal's. Its [Measure.EffectiveSize] tells how many count.
func (r Density) Sample(ctx context.Context, dim int, width float64, size int, seed uint64) (*Measure, error) {
	if dim < 1 || size < 1 || !(width > 0) || math.IsInf(width, 0) {
		return nil, errors.New("a sample needs a dimension, a finite width and a size above 0")
	}
	points, volumes := Normal(dim, width).draw(newRand(seed), size), make([]float64, size)
	for i, v := range points {
		volumes[i] = 1 / (float64(size) * normalDensity(v, width))
	}
	return r.weigh(ctx, points, volumes)
}

func normalDensity(v []float64, width float64) float64 {
	return math.Exp(-floats.Dot(v, v)/(2*width*width) - float64(len(v))*math.Log(width*math.Sqrt(2*math.Pi)))
}

// weigh returns the measure with the density times a volume at each point.
func (r Density) weigh(ctx context.Context, points [][]float64, volumes []float64) (*Measure, error) {
	if r == nil {
		return nil, errors.New("the density is nil")
	}
	p, err := newProcessor(0)
	if err != nil {
		return nil, err
	}
	return p.weigh(ctx, r, points, volumes)
}

func (p processor) weigh(ctx context.Context, r Density, points [][]float64, volumes []float64) (*Measure, error) {
	values, err := p.tabulate(ctx, max(len(r(points[0])), 1), points, r)
	if err != nil {
		return nil, err
	}
	return measureOf(points, values, volumes)
}

// measureOf returns the measure with each value times a volume as a weight.
func measureOf(points [][]float64, values []vector, volumes []float64) (*Measure, error) {
	weights := grid[complex128](len(values), len(points))
	for o, value := range values {
		for i, volume := range volumes {
			weights[o][i] = times(volume, value.at(i))
		}
	}
	return NewMeasure(points, weights...)
}
