package closedform

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// Ridgelet returns the ridgelet transform of f, divided by its [RidgeletConstant].
// The analysing function is (-1)^(order+1) He_{2 order+1}(z) exp(-z^2/2).
func Ridgelet(f *measure.Measure, order int) (measure.Density, error) {
	if f.Len() == 0 {
		return nil, diag.Errorf("the function has no values; NewMeasure holds them")
	}
	dim := f.Dim()
	constant, err := RidgeletConstant(dim, order)
	if err != nil {
		return nil, err
	}
	factor := 1 / constant
	if order%2 == 0 {
		factor = -factor
	}
	analysing := measure.Func(func(v, x []float64) complex128 {
		z := floats.Dot(v[:dim], x) - v[dim]
		return complex(factor*hermiteFunction(2*order+1, z), 0)
	})
	return func(v []float64) []complex128 {
		if len(v) != dim+1 {
			return nil
		}
		return f.Eval(analysing, v)
	}, nil
}

// hermiteFunction returns He_n(z) exp(-z^2/2), by He_{k+1} = z He_k - k He_{k-1}.
func hermiteFunction(n int, z float64) float64 {
	previous, current := 0.0, math.Exp(-z*z/2)
	for k := range n {
		previous, current = current, z*current-float64(k)*previous
	}
	return current
}

// RidgeletConstant returns (2 pi)^dim Gamma((2 order + 3 - dim) / 2), for an admissible order.
func RidgeletConstant(dim, order int) (float64, error) {
	if dim < 1 || order < 0 || 2*order+3 <= dim {
		return 0, diag.Errorf("order %d is not admissible for inputs of length %d", order, dim).
			Advise("use %d or more", max(dim-1, 0)/2)
	}
	constant := math.Pow(2*math.Pi, float64(dim)) * math.Gamma(float64(2*order+3-dim)/2)
	if math.IsInf(constant, 0) {
		return 0, diag.Errorf("the constant of order %d overflows for inputs of length %d", order, dim)
	}
	return constant, nil
}
