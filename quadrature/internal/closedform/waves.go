// Package closedform writes a function as a continuous measure of waves or of
// neurons, and gives that measure's embedding or density by a formula. The
// functions of the same names in package quadrature state the measures.
package closedform

import (
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/rkhs"
)

// mixtureTail is the weight that the kernel's mixture of Gaussians may leave out.
const mixtureTail = 1e-15

// WaveTarget returns a kernel ridge fit under exp(-|x-y|^2 / (2 ell^2)) as a
// measure of waves, whose frequencies k compares.
func WaveTarget(fit *measure.Measure, ell float64, k kernel.Kernel) (measure.Target, error) {
	if err := checkFit(fit, ell); err != nil {
		return measure.Target{}, err
	}
	if k.Base() != kernel.Gaussian {
		return measure.Target{}, diag.Errorf(
			"the target has a closed form under a gaussian kernel only, not %v", k.Base())
	}
	space, err := rkhs.New(k, rkhs.Settings{})
	if err != nil {
		return measure.Target{}, err
	}
	mixture, _, err := space.Mixture(mixtureTail)
	if err != nil {
		return measure.Target{}, err
	}
	w := &waves{fit: fit, ell2: ell * ell}
	for m, weight := range mixture {
		if weight.Float64() > 0 {
			w.mixture = append(w.mixture, gaussian{logWeight: weight.Log, tau2: 2 * float64(m) * space.Kernel().Rate()})
		}
	}
	return measure.Target{
		Kernel:      measure.Real{Kernel: space.Kernel()},
		Embedding:   w.embedding,
		SquaredNorm: sync.OnceValue(w.squaredNorm),
	}, nil
}

// waves holds the fit sum_i alpha_i exp(-|x-x_i|^2 / (2 ell2)), and the kernel on frequencies.
type waves struct {
	fit     *measure.Measure
	ell2    float64
	mixture []gaussian
}

// A gaussian is the term exp(logWeight - tau2 |v-v'|^2 / 2) of a kernel.
type gaussian struct{ logWeight, tau2 float64 }

// logFactor returns the logarithm of g's weight times (ell2/a)^(dim/2).
func (w *waves) logFactor(g gaussian, a float64) float64 {
	return g.logWeight + float64(w.fit.Dim())/2*math.Log(w.ell2/a)
}

// embedding adds up over the mixture, with a = ell2 + tau2,
//
//	weight (ell2/a)^(dim/2) sum_i alpha_i exp(-(ell2 tau2 |v|^2 + |x_i|^2) / (2a) - i tau2 v.x_i / a).
func (w *waves) embedding(v []float64) []complex128 {
	if len(v) != w.fit.Dim() {
		return nil
	}
	sum := make([]complex128, len(w.fit.Weights))
	for _, g := range w.mixture {
		a := w.ell2 + g.tau2
		shared := w.logFactor(g, a) - w.ell2*g.tau2*floats.Dot(v, v)/(2*a)
		term := measure.Func(func(v, x []float64) complex128 {
			return cmplx.Rect(math.Exp(shared-floats.Dot(x, x)/(2*a)), -g.tau2*floats.Dot(v, x)/a)
		})
		for o, z := range w.fit.Eval(term, v) {
			sum[o] += z
		}
	}
	return sum
}

// squaredNorm adds up over the mixture, with b = ell2 + 2 tau2,
//
//	weight (ell2/b)^(dim/2) sum_ij conj(alpha_i) alpha_j exp(-|x_i-x_j|^2 / (4 ell2) - |x_i+x_j|^2 / (4b)).
func (w *waves) squaredNorm() float64 {
	var sum float64
	for _, g := range w.mixture {
		b := w.ell2 + 2*g.tau2
		shared := w.logFactor(g, b)
		term := measure.Func(func(x, y []float64) complex128 {
			var minus, plus float64
			for i := range x {
				minus += (x[i] - y[i]) * (x[i] - y[i])
				plus += (x[i] + y[i]) * (x[i] + y[i])
			}
			return complex(math.Exp(shared-minus/(4*w.ell2)-plus/(4*b)), 0)
		})
		for i, x := range w.fit.Points {
			sum += real(cplx.Dot(w.fit.Weight(i), w.fit.Eval(term, x)))
		}
	}
	return sum
}
