package quadrature_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

var sigma = quadrature.Neuron(model.GaussianDerivative)

func onLine(x []float64) (points [][]float64) {
	for _, v := range x {
		points = append(points, []float64{v})
	}
	return points
}

func span(n int, reach float64) []float64 { return floats.Span(make([]float64, n), -reach, reach) }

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
	target := testkit.Must(quadrature.WaveTarget(fit, waves.Ell, testkit.Kernel(fmt.Sprint("gaussian,rate=", waves.Tau*waves.Tau/2))))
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
		testkit.Near(t, "ridgelet constant", testkit.Must(quadrature.RidgeletConstant(row.M, row.J))/float64(row.C), 1, 1e-14)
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
	nearComplex(t, "the waves' function", waves.Eval(quadrature.Wave{}, x)[0], fit.Eval(realKernel(fmt.Sprint("gaussian,rate=", 1/(2*ell*ell))), x)[0], 1e-8)
	for _, spec := range []string{"gaussian,rate=0.3", "gaussian,rate=0.1,depth=2", "gaussian,rate=0.1,depth=2,layer=0.2:0.3:0.5"} {
		target := testkit.Must(quadrature.WaveTarget(fit, ell, testkit.Kernel(spec)))
		nearComplex(t, spec, target.Embedding(x)[0], waves.Eval(target.Kernel(), x)[0], 1e-8)
		testkit.Near(t, spec, math.Sqrt(target.SquaredNorm()), testkit.Must(quadrature.Norm(t.Context(), target.Kernel(), waves)), 1e-8)
	}

	neurons := testkit.Must(quadrature.Density(func(v []float64) []complex128 {
		transposed := quadrature.Func(func(v, x []float64) complex128 { return sigma.Eval(x, v) })
		return []complex128{fit.Eval(transposed, v)[0] * normal(v[:2], s) * 2 / math.SqrtPi}
	}).Grid(t.Context(), span(29, 7), span(29, 7), span(49, 12)))
	nearComplex(t, "the neurons' function", neurons.Eval(sigma, x)[0], fit.Eval(quadrature.NeuronKernel(s), x)[0], 1e-7)
	target, v := testkit.Must(quadrature.NeuronTarget(fit, s, 0.9, 1.3)), []float64{0.5, -1, 0.7}
	nearComplex(t, "the neurons' embedding", target.Embedding(v)[0], neurons.Eval(target.Kernel(), v)[0], 1e-7)
}

func TestKernelRidge(t *testing.T) {
	rng, k := testkit.Rand(1), quadrature.NeuronKernel(2)
	x, y := normalPoints(rng, 30, 2, 1), quadrature.Normal(30, 1)(rng)
	fit := testkit.Must(quadrature.KernelRidge(t.Context(), k, 0.1, x, y))
	for i, row := range x {
		nearComplex(t, "K alpha + ridge alpha", fit.Eval(k, row)[0]+0.1*fit.Weight(i)[0], complex(y[i], 0), 1e-12)
	}
	_, err := quadrature.KernelRidge(t.Context(), k, 0, [][]float64{{1}, {1}}, []float64{1, 2})
	testkit.WantError(t, err, "raise the ridge")
	_, err = quadrature.KernelRidge(t.Context(), twisted(1), 1, x, y)
	testkit.WantError(t, err, "must be real")
}

func TestRidgeletReconstructs(t *testing.T) {
	f := func(x float64) float64 { return math.Exp(-2*x*x) * math.Sin(2*math.Pi*x) }
	transform := func(points int, reach float64, order int) *quadrature.Measure {
		x := span(points, 2.5)
		values := make([]float64, len(x))
		for i := range x {
			values[i] = f(x[i]) * (x[1] - x[0])
		}
		density := testkit.Must(quadrature.Ridgelet(testkit.Must(quadrature.NewMeasure(onLine(x), values)), order))
		return testkit.Must(density.Grid(t.Context(), span(int(4*reach)+1, reach), span(int(4*reach)+21, reach+5)))
	}
	// Cutting the slopes off at A multiplies frequency om by exp(-om^2/A^2) at order 0.
	low := transform(61, 10, 0)
	for _, x := range span(11, 1) {
		const s, om = 1 + 8.0/100, 2 * math.Pi
		filtered := math.Exp(-(2*x*x+om*om/100)/s) * math.Sin(om*x/s) / math.Sqrt(s)
		testkit.Near(t, "the filtered function", real(low.Eval(sigma, []float64{x})[0]), filtered, 1e-3)
	}
	miss := func(mu *quadrature.Measure) float64 { return f(0.25) - real(mu.Eval(sigma, []float64{0.25})[0]) }
	testkit.Near(t, "order 0, slopes to 10", miss(low), 0.29, 0.005)
	testkit.Near(t, "order 1, slopes to 10", miss(transform(61, 10, 1)), 0.068, 0.001)
	if testing.Short() {
		return
	}
	first, second := transform(201, 40, 0), transform(201, 40, 1)
	testkit.Near(t, "order 0, slopes to 40", miss(first), 0.023, 0.001)
	testkit.Near(t, "order 1, slopes to 40", miss(second), 0.0004, 0.0001)
	// One function, but two measures: they differ on a function of the points.
	k, v := realKernel("gaussian,rate=0.5"), []float64{3, 0}
	if a, b := first.Eval(k, v)[0], second.Eval(k, v)[0]; cmplx.Abs(a-b) < 0.5*cmplx.Abs(a) {
		t.Errorf("the embeddings %v and %v are alike", a, b)
	}
}

func TestSampleIsUnbiased(t *testing.T) {
	bump := quadrature.Density(func(v []float64) []complex128 { return []complex128{complex(0, math.Exp(-floats.Dot(v, v)/2))} })
	pool := testkit.Must(bump.Sample(t.Context(), 2, 2, 20000, 1))
	nearComplex(t, "the mass", pool.Eval(quadrature.Wave{}, []float64{0, 0})[0], complex(0, 2*math.Pi), 0.15)
	testkit.Near(t, "the effective share", pool.EffectiveSize()/20000, 7.0/16, 0.01) // (2 width^2 - 1) / width^4
	matched := testkit.Must(bump.Sample(t.Context(), 2, 1, 50, 1))
	testkit.Near(t, "the effective size under the density's own shape", matched.EffectiveSize(), 50, 1e-9)
}

func TestResampleHasItsPredictedError(t *testing.T) {
	rng, k := testkit.Rand(1), realKernel("poly,degree=2,offset=1")
	mu := randomMeasure(rng, normalPoints(rng, 12, 2, 1), 2, true)
	const runs, draws = 3000, 5
	var squares float64
	for seed := range uint64(runs) {
		nu := testkit.Must(quadrature.Resample(mu, draws, true, seed+1))
		squares += real(slowInner(k, nu, nu)-2*slowInner(k, nu, mu)) / runs
	}
	simulated := math.Sqrt(squares + real(slowInner(k, mu, mu)))
	testkit.Near(t, "simulated over predicted", simulated/testkit.Must(quadrature.SamplingMMD(t.Context(), k, mu, draws)), 1, 0.03)

	uneven, first := testkit.Must(quadrature.NewMeasure(onLine([]float64{0, 1, 2}), []float64{3, 0, -1})), 0.0
	for seed := range uint64(runs) {
		all := testkit.Must(quadrature.Resample(uneven, 5, false, seed+1))
		if first += (2 - all.Points()[0][0]) / 2 / runs; all.Len() != 2 || all.TotalVariation() != 4 {
			t.Fatalf("drawing without replacement gave %v", all)
		}
	}
	testkit.Near(t, "the heavier atom's share of first draws", first, 0.75, 0.03)
}

func TestInequalities(t *testing.T) {
	ctx := t.Context()
	first, second := testkit.Kernel("gaussian,rate=1,depth=1"), testkit.Kernel("l1,rate=1,depth=1")
	k := quadrature.RealKernel(first)
	atMost := func(what string, a, b float64) {
		if !(a <= b*(1+1e-12)) || math.IsInf(b, 0) {
			t.Errorf("%s: %g is not bounded by %g", what, a, b)
		}
	}
	for seed := range uint64(10) {
		rng := testkit.Rand(seed)
		mu, x := randomMeasure(rng, normalPoints(rng, 1+int(seed), 1, 1), 1, true), normalPoints(rng, 50, 1, 1)
		norm, variation := testkit.Must(quadrature.Norm(ctx, k, mu)), mu.TotalVariation()
		atMost("value", cmplx.Abs(mu.Eval(k, x[0])[0]), quadrature.ValueBound(1, norm))
		atMost("inclusion", norm, testkit.Must(quadrature.InclusionBound(ctx, first, second, mu)))
		atMost("variation", norm, testkit.Must(quadrature.VariationBound(k, mu)))
		atMost("total variation", testkit.Must(quadrature.VariationBound(k, mu)), variation)
		atMost("uniform", quadrature.ValueBound(1, testkit.Must(quadrature.SamplingMMD(ctx, k, mu, 4))), quadrature.UniformBound(variation, 1, 1, 4))

		// Waves have a root mean square of 1, which makes Barron's bound sampling's own error.
		unitary := quadrature.UnitaryKernel(quadrature.Wave{}, x)
		barron := quadrature.BarronBound(variation, 1, testkit.Must(quadrature.Norm(ctx, unitary, mu)), 4)
		testkit.Near(t, "Barron's bound", barron, testkit.Must(quadrature.SamplingMMD(ctx, unitary, mu, 4)), 1e-7)

		nu, axis := randomMeasure(rng, x[:3], 1, true), span(401, 8)
		var squares float64
		for _, at := range onLine(axis) {
			difference := cmplx.Abs(mu.Eval(quadrature.Wave{}, at)[0] - nu.Eval(quadrature.Wave{}, at)[0])
			squares += difference * difference * math.Exp(-at[0]*at[0]/(2*0.49)) / (0.7 * math.Sqrt(2*math.Pi)) * (axis[1] - axis[0])
		}
		testkit.Near(t, "the waves' bound", testkit.Must(quadrature.WaveBound(ctx, mu, nu, 0.7, 4)), 2*math.Sqrt(squares), 1e-9)
		if bound := testkit.Must(quadrature.InclusionBound(ctx, second, first, mu)); !math.IsInf(bound, 1) {
			t.Errorf("a space that is not included gave the bound %g", bound)
		}
	}
}

func TestRiskFollowsItsClosedForms(t *testing.T) {
	risk := quadrature.Risk{Rows: 1e7, Parameters: 2, Noise: 0.1, PointRadius: 10, TotalVariation: 5, Lipschitz: 1, Largest: 3}
	cost := 9.01 * 2e-7 * math.Log(1+40*math.Sqrt(1e7)/0.1)
	for want, approximation := range map[float64]func(int) float64{
		math.Sqrt(9 / cost):        func(p int) float64 { return 9 / float64(p) },
		math.Cbrt(18 / cost):       func(p int) float64 { return 9 / float64(p*p) },
		math.Log(0.9/cost) / (0.1): func(p int) float64 { return 9 * math.Exp(-0.1*float64(p)) },
	} {
		risk.Approximation = approximation
		testkit.Near(t, "the best size", float64(risk.BestAtoms()), want, 1)
		testkit.Near(t, "the excess", risk.Excess(10), approximation(10)+10*cost+9.01e-7, 1e-12)
	}
	if empty := (quadrature.Risk{}); !math.IsNaN(empty.Excess(1)) || empty.BestAtoms() != 1 {
		t.Error("a risk without its fields gave a bound")
	}
}
