package quadrature

import (
	"context"
	"errors"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/closedform"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// KernelRidge fits f(x) = sum_i alpha_i k(x, x_i) to the responses y, with a slice
// for each component, by alpha = (K + ridge I)^-1 y. It returns the measure with
// the weights alpha on the inputs. The kernel must be real, and memory is quadratic.
func KernelRidge(ctx context.Context, k Kernel, ridge float64, x [][]float64, y ...[]float64) (*Measure, error) {
	if _, err := measure.CheckedValues("responses", x, y); err != nil {
		return nil, err
	}
	if k == nil || len(x) == 0 || !(ridge >= 0) {
		return nil, diag.Errorf(
			"kernel ridge regression needs a kernel, at least one input, and a ridge that is not negative")
	}
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	matrix, err := upperKernelMatrix(ctx, k, x)
	if err != nil {
		return nil, err
	}
	alpha, err := linalg.SolveRidge(ctx, isa.Double, matrix, slices.Repeat([]float64{ridge}, len(x)), y)
	if errors.Is(err, linalg.ErrNotDefinite) {
		return nil, diag.Errorf("the kernel matrix plus the ridge is singular or not positive definite").
			Advise("raise the ridge")
	}
	if err != nil {
		return nil, err
	}
	return NewMeasure(x, alpha...)
}

// upperKernelMatrix returns the matrix of a real kernel, with zeros below the diagonal.
func upperKernelMatrix(ctx context.Context, k Kernel, x [][]float64) ([][]float64, error) {
	matrix := make([][]float64, len(x))
	for i := range matrix {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		matrix[i] = make([]float64, len(x))
		for j := i; j < len(x); j++ {
			value := k.Eval(x[i], x[j])
			if imag(value) != 0 || !number.Finite(real(value)) {
				return nil, diag.Errorf("the kernel must be real and finite, but is %v at the inputs %d and %d",
					value, i, j)
			}
			matrix[i][j] = real(value)
		}
	}
	return matrix, nil
}

// WaveTarget returns a fit under the input kernel exp(-|x-y|^2 / (2 ell^2)) as a
// measure of [Wave] features,
//
//	mu(dv) = sum_i alpha_i exp(-i v.x_i) Normal(dv; 0, I/ell^2).
//
// The kernel k compares frequencies, and is a Gaussian of depth up to 3. At depth 0
// and rate tau^2/2 the MMD is the networks' root mean square difference on
// inputs from Normal(0, tau^2 I), so centre the inputs and let tau be their spread.
// For real responses, predict the real part.
func WaveTarget(fit *Measure, ell float64, k kernel.Kernel) (Target, error) {
	return wrapTarget(closedform.WaveTarget(fit.atomsOrNone(), ell, k))
}

// NeuronKernel returns the input kernel (1 + s^2 |x-y|^2 / 2)^(-3/2). It is that of
// infinitely many Gaussian-derivative neurons with slopes from Normal(0, s^2 I).
func NeuronKernel(s float64) Kernel { return closedform.NeuronKernel(s) }

// NeuronTarget returns a fit under [NeuronKernel](s) as a measure of
// Gaussian-derivative [Neuron] features sigma,
//
//	mu(da db) = sum_i alpha_i (2/sqrt(pi)) sigma(a.x_i - b) Normal(da; 0, s^2 I) db,
//
// under the kernel exp(-|a-a'|^2 / (2 slopeWidth^2) - (b-b')^2 / (2 offsetWidth^2)).
// Its norm is not known.
func NeuronTarget(fit *Measure, s, slopeWidth, offsetWidth float64) (Target, error) {
	return wrapTarget(closedform.NeuronTarget(fit.atomsOrNone(), s, slopeWidth, offsetWidth))
}
