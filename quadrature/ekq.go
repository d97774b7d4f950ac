package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

// KernelRidge fits f(x) = sum_i alpha_i k(x, x_i) to the responses y, with a slice
// for each component, by alpha = (K + ridge I)^-1 y. It returns the measure with
// the weights alpha on the inputs. The kernel must be real, and memory is quadratic.
func KernelRidge(ctx context.Context, k Kernel, ridge float64, x [][]float64, y ...[]float64) (*Measure, error) {
	if _, err := checkedColumns("responses", x, y); err != nil {
		return nil, err
	}
	if k == nil || len(x) == 0 || !(ridge >= 0) {
		return nil, errors.New("kernel ridge regression needs a kernel, at least one input, and a ridge that is not negative")
	}
	system := mat.NewSymDense(len(x), nil)
	for i := 0; i < len(x) && ctx.Err() == nil; i++ {
		for j := i; j < len(x); j++ {
			value := k.Eval(x[i], x[j])
			if imag(value) != 0 || !allFinite([]float64{real(value)}) {
				return nil, fmt.Errorf("the kernel must be real and finite, but is %v at the inputs %d and %d", value, i, j)
			}
			system.SetSym(i, j, real(value))
		}
		system.SetSym(i, i, system.At(i, i)+ridge)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	alpha, err := solveDefinite(system, y)
	if err != nil {
		return nil, err
	}
	return NewMeasure(x, alpha...)
}

func solveDefinite(system *mat.SymDense, sides [][]float64) ([][]float64, error) {
	var factor mat.Cholesky
	n, definite := system.SymmetricDim(), factor.Factorize(system)
	solutions := grid[float64](len(sides), n)
	for o, y := range sides {
		if !definite || factor.SolveVecTo(mat.NewVecDense(n, solutions[o]), mat.NewVecDense(n, y)) != nil {
			return nil, errors.New("the kernel matrix plus the ridge is singular or not positive definite; raise the ridge")
		}
	}
	return solutions, nil
}

func checkWidths(fit *Measure, widths ...float64) error {
	if fit == nil || fit.Len() == 0 {
		return errors.New("the fit has no atoms; KernelRidge makes one")
	}
	if !allFinite(widths) || slices.Min(widths) <= 0 {
		return fmt.Errorf("the widths must be finite and above 0, unlike %v", widths)
	}
	return nil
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
	if err := checkWidths(fit, ell); err != nil {
		return nil, err
	}
	if k.Base() != kernel.Gaussian {
		return nil, fmt.Errorf("the target has a closed form under a gaussian kernel only, not %v", k.Base())
	}
	space, err := rkhs.New(k, rkhs.Settings{})
	if err != nil {
		return nil, err
	}
	mixture, _, err := space.Mixture(1e-15)
	if err != nil {
		return nil, err
	}
	t := &waveTarget{fit: fit, kernel: space.Kernel(), ell2: ell * ell}
	for m, weight := range mixture {
		if weight.Float64() > 0 {
			t.terms = append(t.terms, waveTerm{weight.Log, 2 * float64(m) * t.kernel.Rate()})
		}
	}
	t.norm = sync.OnceValue(t.sumNorm)
	return t, nil
}

type waveTarget struct {
	fit    *Measure
	kernel kernel.Kernel
	ell2   float64
	terms  []waveTerm
	norm   func() float64
}

// A waveTerm is the Gaussian exp(-tau2 |v-v'|^2 / 2) in the kernel's mixture.
type waveTerm struct{ logWeight, tau2 float64 }

func (t *waveTarget) Kernel() Kernel       { return RealKernel(t.kernel) }
func (t *waveTarget) SquaredNorm() float64 { return t.norm() }

// logFactor returns the logarithm of the term's weight times (ell^2/a)^(dim/2).
func (t *waveTarget) logFactor(term waveTerm, a float64) float64 {
	return term.logWeight + float64(len(t.fit.points[0]))/2*math.Log(t.ell2/a)
}

func (t *waveTarget) Embedding(v []float64) []complex128 {
	sum := make([]complex128, len(t.fit.weights))
	if len(v) != len(t.fit.points[0]) {
		return nil
	}
	for _, term := range t.terms {
		a := t.ell2 + term.tau2
		shared := t.logFactor(term, a) - t.ell2*term.tau2*floats.Dot(v, v)/(2*a)
		part := t.fit.Eval(Func(func(v, x []float64) complex128 {
			return cmplx.Rect(math.Exp(shared-floats.Dot(x, x)/(2*a)), -term.tau2*floats.Dot(v, x)/a)
		}), v)
		for o, z := range part {
			sum[o] += z
		}
	}
	return sum
}

func (t *waveTarget) sumNorm() (sum float64) {
	for _, term := range t.terms {
		b := t.ell2 + 2*term.tau2
		shared := t.logFactor(term, b)
		pair := Func(func(x, y []float64) complex128 {
			var apart, together float64
			for i := range x {
				apart, together = apart+(x[i]-y[i])*(x[i]-y[i]), together+(x[i]+y[i])*(x[i]+y[i])
			}
			return complex(math.Exp(shared-apart/(4*t.ell2)-together/(4*b)), 0)
		})
		for i, x := range t.fit.points {
			sum += real(inner(t.fit.Weight(i), t.fit.Eval(pair, x)))
		}
	}
	return sum
}

// NeuronKernel returns the input kernel (1 + s^2 |x-y|^2 / 2)^(-3/2). It is that of
// infinitely many Gaussian-derivative neurons with slopes from Normal(0, s^2 I).
func NeuronKernel(s float64) Kernel {
	return Func(func(x, y []float64) complex128 {
		if len(x) != len(y) {
			return cmplx.NaN()
		}
		base := 1 + s*s*squaredDistance(x, y)/2
		return complex(1/(base*math.Sqrt(base)), 0)
	})
}

func squaredDistance(x, y []float64) (sum float64) {
	for i, a := range x {
		sum += (a - y[i]) * (a - y[i])
	}
	return sum
}

// NeuronTarget returns a fit under [NeuronKernel](s) as a measure of
// Gaussian-derivative [Neuron] features sigma,
//
//	mu(da db) = sum_i alpha_i (2/sqrt(pi)) sigma(a.x_i - b) Normal(da; 0, s^2 I) db,
//
// under the kernel exp(-|a-a'|^2 / (2 slopeWidth^2) - (b-b')^2 / (2 offsetWidth^2)).
// Its norm is not known.
func NeuronTarget(fit *Measure, s, slopeWidth, offsetWidth float64) (Target, error) {
	if err := checkWidths(fit, s, slopeWidth, offsetWidth); err != nil {
		return nil, err
	}
	return &neuronTarget{fit, s * s, slopeWidth * slopeWidth, offsetWidth * offsetWidth}, nil
}

// A neuronTarget holds its widths squared.
type neuronTarget struct {
	fit       *Measure
	s, ha, hb float64
}

func (t *neuronTarget) SquaredNorm() float64 { return math.NaN() }

func (t *neuronTarget) Kernel() Kernel {
	m := len(t.fit.points[0])
	return Func(func(v, w []float64) complex128 {
		if len(v) != m+1 || len(w) != m+1 {
			return cmplx.NaN()
		}
		return complex(math.Exp(-squaredDistance(v[:m], w)/(2*t.ha)-squaredDistance(v[m:], w[m:])/(2*t.hb)), 0)
	})
}

func (t *neuronTarget) Embedding(v []float64) []complex128 {
	m := len(t.fit.points[0])
	if len(v) != m+1 {
		return nil
	}
	a, b, g := v[:m], v[m], t.s/(t.s+t.ha)
	factor := math.Sqrt(8*t.hb) * math.Exp(float64(m)/2*math.Log1p(-g)-floats.Dot(a, a)/(2*(t.s+t.ha)))
	return t.fit.Eval(Func(func(a, x []float64) complex128 {
		z, variance := g*floats.Dot(a, x)-b, 1+g*t.ha*floats.Dot(x, x)+t.hb
		return complex(-factor*z*math.Exp(-z*z/(2*variance))/(variance*math.Sqrt(variance)), 0)
	}), a)
}
