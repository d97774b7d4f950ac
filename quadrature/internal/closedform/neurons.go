package closedform

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// NeuronKernel returns the input kernel (1 + s^2 |x-y|^2 / 2)^(-3/2).
func NeuronKernel(s float64) measure.Func {
	return func(x, y []float64) complex128 {
		if len(x) != len(y) {
			return cmplx.NaN()
		}
		base := 1 + s*s*squaredDistance(x, y)/2
		return complex(1/(base*math.Sqrt(base)), 0)
	}
}

// NeuronTarget returns a kernel ridge fit under [NeuronKernel](s) as a measure of
// Gaussian-derivative neurons, which a Gaussian kernel of the given widths compares.
func NeuronTarget(fit *measure.Measure, s, slopeWidth, offsetWidth float64) (measure.Target, error) {
	if err := checkFit(fit, s, slopeWidth, offsetWidth); err != nil {
		return measure.Target{}, err
	}
	n := &neurons{fit: fit, s2: s * s, slope2: slopeWidth * slopeWidth, offset2: offsetWidth * offsetWidth}
	return measure.Target{Kernel: measure.Func(n.kernel), Embedding: n.embedding}, nil
}

// neurons holds a fit, and the squares of the three widths.
type neurons struct {
	fit                 *measure.Measure
	s2, slope2, offset2 float64
}

func (n *neurons) kernel(v, w []float64) complex128 {
	dim := n.fit.Dim()
	if len(v) != dim+1 || len(w) != dim+1 {
		return cmplx.NaN()
	}
	slopes := squaredDistance(v[:dim], w[:dim]) / (2 * n.slope2)
	offsets := squaredDistance(v[dim:], w[dim:]) / (2 * n.offset2)
	return complex(math.Exp(-slopes-offsets), 0)
}

// embedding uses that a Gaussian's derivative, smoothed by a Gaussian, is a wider one.
// At v = (a, b), row x gives that of the given variance at z = shrink a.x - b.
func (n *neurons) embedding(v []float64) []complex128 {
	dim := n.fit.Dim()
	if len(v) != dim+1 {
		return nil
	}
	a, b := v[:dim], v[dim]
	shrink := n.s2 / (n.s2 + n.slope2)
	exponent := float64(dim)/2*math.Log1p(-shrink) - floats.Dot(a, a)/(2*(n.s2+n.slope2))
	factor := math.Sqrt(8*n.offset2) * math.Exp(exponent)
	term := measure.Func(func(a, x []float64) complex128 {
		z := shrink*floats.Dot(a, x) - b
		variance := 1 + shrink*n.slope2*floats.Dot(x, x) + n.offset2
		return complex(-factor*z*math.Exp(-z*z/(2*variance))/(variance*math.Sqrt(variance)), 0)
	})
	return n.fit.Eval(term, a)
}

func squaredDistance(x, y []float64) float64 {
	var sum float64
	for i, a := range x {
		sum += (a - y[i]) * (a - y[i])
	}
	return sum
}

// checkFit says why a fit and its widths make no target.
func checkFit(fit *measure.Measure, widths ...float64) error {
	if fit.Len() == 0 {
		return diag.Errorf("the fit has no atoms; KernelRidge makes one")
	}
	if !number.AllFinite(widths...) || slices.Min(widths) <= 0 {
		return diag.Errorf("the widths must be finite and above 0, unlike %v", widths)
	}
	return nil
}
