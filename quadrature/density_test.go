package quadrature_test

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature"
)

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
	k := realKernel("gaussian,rate=0.5")
	v := []float64{3, 0}
	a, b := first.Eval(k, v)[0], second.Eval(k, v)[0]
	if cmplx.Abs(a-b) < 0.5*cmplx.Abs(a) {
		t.Errorf("the embeddings %v and %v are alike", a, b)
	}
}

func TestSampleIsUnbiased(t *testing.T) {
	bump := quadrature.Density(func(v []float64) []complex128 {
		return []complex128{complex(0, math.Exp(-floats.Dot(v, v)/2))}
	})
	pool := testkit.Must(bump.Sample(t.Context(), 2, 2, 20000, 1))
	nearComplex(t, "the mass", pool.Eval(quadrature.Wave{}, []float64{0, 0})[0], complex(0, 2*math.Pi), 0.15)
	testkit.Near(t, "the effective share", pool.EffectiveSize()/20000, 7.0/16, 0.01) // (2 width^2 - 1) / width^4
	matched := testkit.Must(bump.Sample(t.Context(), 2, 1, 50, 1))
	testkit.Near(t, "the effective size under the density's own shape", matched.EffectiveSize(), 50, 1e-9)
}

func TestResampleHasItsPredictedError(t *testing.T) {
	rng := testkit.Rand(1)
	k := realKernel("poly,degree=2,offset=1")
	mu := randomMeasure(rng, normalPoints(rng, 12, 2, 1), 2, true)
	const runs, draws = 3000, 5
	var squares float64
	for seed := range uint64(runs) {
		nu := testkit.Must(quadrature.Resample(mu, draws, true, seed+1))
		squares += real(slowInner(k, nu, nu)-2*slowInner(k, nu, mu)) / runs
	}
	simulated := math.Sqrt(squares + real(slowInner(k, mu, mu)))
	predicted := testkit.Must(quadrature.SamplingMMD(t.Context(), k, mu, draws))
	testkit.Near(t, "simulated over predicted", simulated/predicted, 1, 0.03)

	uneven := testkit.Must(quadrature.NewMeasure(onLine([]float64{0, 1, 2}), []float64{3, 0, -1}))
	var first float64
	for seed := range uint64(runs) {
		all := testkit.Must(quadrature.Resample(uneven, 5, false, seed+1))
		if all.Points()[0][0] == 0 {
			first += 1.0 / runs
		}
		if all.Len() != 2 || all.TotalVariation() != 4 {
			t.Fatalf("drawing without replacement gave %v", all)
		}
	}
	testkit.Near(t, "the heavier atom's share of first draws", first, 0.75, 0.03)
}
