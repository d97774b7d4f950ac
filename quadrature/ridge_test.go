package quadrature_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature"
)

func TestClosedFormsMatchTheReference(t *testing.T) {
	waves := reference[struct {
		X, Alpha []float64
		Ell, Tau float64
		Norm     digits `json:"norm_squared"`
		Rows     []struct {
			V      float64
			Target [2]digits
		}
	}](t, "ekq_fourier")
	fit := testkit.Must(quadrature.NewMeasure(onLine(waves.X), waves.Alpha))
	k := testkit.Kernel(fmt.Sprint("gaussian,rate=", waves.Tau*waves.Tau/2))
	target := testkit.Must(quadrature.WaveTarget(fit, waves.Ell, k))
	testkit.Near(t, "squared norm", target.SquaredNorm(), float64(waves.Norm), 1e-14)
	for _, row := range waves.Rows {
		nearComplex(t, "waves", target.Embedding([]float64{row.V})[0], complex(row.Target[0], row.Target[1]), 1e-14)
	}

	neurons := reference[struct {
		X, Alpha  []float64
		S, Ha, Hb float64
		Rows      []struct {
			A, B   float64
			Target digits
		}
	}](t, "ekq_ridgelet")
	fit = testkit.Must(quadrature.NewMeasure(onLine(neurons.X), neurons.Alpha))
	target = testkit.Must(quadrature.NeuronTarget(fit, neurons.S, neurons.Ha, neurons.Hb))
	for _, row := range neurons.Rows {
		nearComplex(t, "neurons", target.Embedding([]float64{row.A, row.B})[0], complex(row.Target, 0), 1e-14)
	}

	constants := reference[struct {
		Rows []struct {
			M, J int
			C    digits
		}
	}](t, "ridgelet_constants").Rows
	for _, row := range constants {
		constant := testkit.Must(quadrature.RidgeletConstant(row.M, row.J))
		testkit.Near(t, "ridgelet constant", constant/float64(row.C), 1, 1e-14)
	}
	if len(waves.Rows)+len(neurons.Rows)+len(constants) != 13 {
		t.Error("some reference values were not read")
	}
	_, err := quadrature.RidgeletConstant(3, 0)
	testkit.WantError(t, err, "not admissible", "use 1 or more")
}

// On a fine grid, each target's measure must give both the fit and the closed form.
func TestClosedFormsMatchIntegrals(t *testing.T) {
	rng := testkit.Rand(1)
	fit := randomMeasure(rng, normalPoints(rng, 4, 2, 0.4), 1, false)
	const ell, s = 0.8, 1.2
	normal := func(v []float64, width float64) complex128 {
		return complex(math.Exp(-floats.Dot(v, v)/(2*width*width))/(2*math.Pi*width*width), 0)
	}
	waves := testkit.Must(quadrature.Density(func(v []float64) []complex128 {
		return []complex128{cmplx.Conj(fit.Eval(quadrature.Wave{}, v)[0]) * normal(v, 1/ell)}
	}).Grid(t.Context(), span(61, 8), span(61, 8)))
	x := []float64{0.3, -0.2}
	gaussian := realKernel(fmt.Sprint("gaussian,rate=", 1/(2*ell*ell)))
	nearComplex(t, "the waves' function", waves.Eval(quadrature.Wave{}, x)[0], fit.Eval(gaussian, x)[0], 1e-8)
	for _, spec := range []string{
		"gaussian,rate=0.3", "gaussian,rate=0.1,depth=2", "gaussian,rate=0.1,depth=2,layer=0.2:0.3:0.5",
	} {
		target := testkit.Must(quadrature.WaveTarget(fit, ell, testkit.Kernel(spec)))
		nearComplex(t, spec, target.Embedding(x)[0], waves.Eval(target.Kernel(), x)[0], 1e-8)
		testkit.Near(t, spec, math.Sqrt(target.SquaredNorm()), normOf(t, target.Kernel(), waves), 1e-8)
	}

	neurons := testkit.Must(quadrature.Density(func(v []float64) []complex128 {
		transposed := quadrature.Func(func(v, x []float64) complex128 { return sigma.Eval(x, v) })
		return []complex128{fit.Eval(transposed, v)[0] * normal(v[:2], s) * 2 / math.SqrtPi}
	}).Grid(t.Context(), span(29, 7), span(29, 7), span(49, 12)))
	nearComplex(t, "the neurons' function", neurons.Eval(sigma, x)[0], fit.Eval(quadrature.NeuronKernel(s), x)[0], 1e-7)
	target := testkit.Must(quadrature.NeuronTarget(fit, s, 0.9, 1.3))
	v := []float64{0.5, -1, 0.7}
	nearComplex(t, "the neurons' embedding", target.Embedding(v)[0], neurons.Eval(target.Kernel(), v)[0], 1e-7)
}

func TestKernelRidge(t *testing.T) {
	rng := testkit.Rand(1)
	k := quadrature.NeuronKernel(2)
	x := normalPoints(rng, 30, 2, 1)
	y := quadrature.Normal(30, 1)(rng)
	fit := testkit.Must(quadrature.KernelRidge(t.Context(), k, 0.1, x, y))
	for i, row := range x {
		nearComplex(t, "K alpha + ridge alpha", fit.Eval(k, row)[0]+0.1*fit.Weight(i)[0], complex(y[i], 0), 1e-12)
	}
	_, err := quadrature.KernelRidge(t.Context(), k, 0, [][]float64{{1}, {1}}, []float64{1, 2})
	testkit.WantError(t, err, "raise the ridge")
	_, err = quadrature.KernelRidge(t.Context(), twisted(1), 1, x, y)
	testkit.WantError(t, err, "must be real")
}
