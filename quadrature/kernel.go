package quadrature

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A Kernel compares two points. It must be positive semidefinite, Hermitian
// (K(v, w) is the conjugate of K(w, v)), and safe for concurrent use.
type Kernel interface {
	Eval(v, w []float64) complex128
}

// A Feature is phi(x; v): the function of an input x that a point v stands for.
// It must be safe for concurrent use. Any [Kernel] is a Feature too, whose
// functions are its sections.
type Feature interface {
	Eval(x, v []float64) complex128
}

// A Func is a [Kernel] or a [Feature] given by its formula.
type Func func(a, b []float64) complex128

// Eval calls f.
func (f Func) Eval(a, b []float64) complex128 { return f(a, b) }

// RealKernel returns a hierarchical kernel as a [Kernel]. Large sums over it run on
// vector instructions. Without a rate it is taken at rate 1.
func RealKernel(k kernel.Kernel) Kernel {
	if k.Rate() == 0 {
		k, _ = k.WithRate(1) // a valid rate
	}
	return measure.Real{Kernel: k}
}

// UnitaryKernel returns the kernel that a feature induces on its points,
//
//	U(v, w) = mean_i conj(phi(x_i; v)) phi(x_i; w).
//
// Under it the MMD of two measures is the root mean square difference of their
// networks on the inputs x.
func UnitaryKernel(phi Feature, x [][]float64) Kernel {
	return Func(func(v, w []float64) complex128 {
		var sum complex128
		for _, row := range x {
			sum += cmplx.Conj(phi.Eval(row, v)) * phi.Eval(row, w)
		}
		return cplx.Scale(1/float64(len(x)), sum)
	})
}

// A Neuron is the feature sigma(a.x - b), whose points are the slopes a followed
// by b. Convert an activation to get one, as in Neuron(model.ReLU).
type Neuron model.Feature

// Eval returns NaN unless n is an activation and v is one longer than x.
func (n Neuron) Eval(x, v []float64) complex128 {
	if len(v) != len(x)+1 {
		return cmplx.NaN()
	}
	z := floats.Dot(x, v[:len(x)]) - v[len(x)]
	switch model.Feature(n) {
	case model.GaussianDerivative:
		return complex(-z*math.Exp(-z*z/2), 0)
	case model.ReLU:
		return complex(max(z, 0), 0)
	case model.Tanh:
		return complex(math.Tanh(z), 0)
	case model.Sigmoid:
		return complex(1/(1+math.Exp(-z)), 0)
	default:
		return cmplx.NaN()
	}
}

// Wave is the Fourier feature exp(i v.x). [Frequencies] draws its points.
type Wave struct{}

// Eval returns NaN unless v is as long as x.
func (Wave) Eval(x, v []float64) complex128 {
	if len(v) != len(x) {
		return cmplx.NaN()
	}
	return cmplx.Rect(1, floats.Dot(x, v))
}
