package quadrature_test

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func TestMeasuresMatchTheReference(t *testing.T) {
	type weights [][][2]float64
	ref := reference[struct {
		Mu       [][]float64 `json:"points_mu"`
		Nu       [][]float64 `json:"points_nu"`
		Measures map[string]struct {
			Mu weights `json:"weights_mu"`
			Nu weights `json:"weights_nu"`
			TV digits  `json:"tv_mu"`
		}
		Rows []struct {
			Measures string
			Kernel   struct {
				Family string
				N      int
				Rate   float64
				Data   [][]float64
			}
			Norm  digits    `json:"norm_squared_mu"`
			Inner [2]digits `json:"inner_mu_nu"`
			MMD   digits
		}
		Close struct {
			Rows []struct {
				N   int
				R   float64
				MMD digits
			}
		} `json:"close_pair"`
	}](t, "mmd")
	measure := func(points [][]float64, w weights) *quadrature.Measure {
		components := make([][]complex128, len(w[0]))
		for _, atom := range w {
			for o, z := range atom {
				components[o] = append(components[o], complex(z[0], z[1]))
			}
		}
		return testkit.Must(quadrature.NewMeasure(points, components...))
	}
	if len(ref.Rows) != 24 || len(ref.Close.Rows) != 6 {
		t.Fatalf("read %d and %d rows", len(ref.Rows), len(ref.Close.Rows))
	}
	for _, row := range ref.Rows {
		var k quadrature.Kernel
		switch spec := row.Kernel; spec.Family {
		case "unitary_fourier":
			k = quadrature.UnitaryKernel(quadrature.Wave{}, spec.Data)
		case "unitary_ridge":
			k = quadrature.UnitaryKernel(quadrature.Neuron(model.GaussianDerivative), spec.Data)
		default:
			k = realKernel(fmt.Sprintf("%s,depth=%d,rate=%v", spec.Family, spec.N, spec.Rate))
		}
		m := ref.Measures[row.Measures]
		mu, nu := measure(ref.Mu, m.Mu), measure(ref.Nu, m.Nu)
		name := row.Measures + " " + row.Kernel.Family
		testkit.Near(t, name+": total variation", mu.TotalVariation(), float64(m.TV), 1e-14)
		testkit.Near(t, name+": norm", normOf(t, k, mu), math.Sqrt(float64(row.Norm)), 1e-13)
		testkit.Near(t, name+": MMD", mmdOf(t, k, mu, nu), float64(row.MMD), 1e-13)
		nearComplex(t, name+": inner product", innerOf(t, k, mu, nu), complex(row.Inner[0], row.Inner[1]), 1e-13)
	}
	for _, row := range ref.Close.Rows {
		at := func(x float64) *quadrature.Measure {
			return testkit.Must(quadrature.NewMeasure([][]float64{{x}}, []float64{1}))
		}
		mmd := mmdOf(t, realKernel(fmt.Sprintf("gaussian,rate=1,depth=%d", row.N)), at(0), at(row.R))
		testkit.Near(t, fmt.Sprint("close pair ", row), mmd/float64(row.MMD), 1, 1e-13)
	}
}

func TestLargeSumsMatchTheDefinition(t *testing.T) {
	rng := testkit.Rand(1)
	for _, k := range []quadrature.Kernel{
		realKernel("gaussian,depth=3,rate=0.01"), realKernel("l1"), realKernel("poly,degree=2,offset=1"), twisted(0.3),
	} {
		mu := randomMeasure(rng, normalPoints(rng, 201, 3, 1), 2, true)
		nu := randomMeasure(rng, normalPoints(rng, 45, 3, 1), 2, false)
		across := slowInner(k, mu, nu)
		nearComplex(t, "inner product", innerOf(t, k, mu, nu), across, 1e-9)
		nearComplex(t, "its mirror", innerOf(t, k, nu, mu), cmplx.Conj(across), 1e-9)
		want := math.Sqrt(real(slowInner(k, mu, mu) + slowInner(k, nu, nu) - 2*across))
		testkit.Near(t, "MMD", mmdOf(t, k, mu, nu), want, 1e-9)
		testkit.Near(t, "MMD from itself", mmdOf(t, k, mu, mu), 0, 0)
	}
}

func TestEqualPointsMerge(t *testing.T) {
	points := [][]float64{{0, 1}, {2, 0}, {math.Copysign(0, -1), 1}}
	mu := testkit.Must(quadrature.NewMeasure(points, []float64{3, -1, -2}))
	if mu.Len() != 2 || mu.TotalVariation() != 2 || mu.EffectiveSize() != 2 {
		t.Errorf("%d atoms, total variation %v, effective size %v, want 2 of each",
			mu.Len(), mu.TotalVariation(), mu.EffectiveSize())
	}
}

func TestBadMeasuresAreErrors(t *testing.T) {
	build := func(points [][]float64, weights ...[]float64) error {
		_, err := quadrature.NewMeasure(points, weights...)
		return err
	}
	testkit.WantError(t, build([][]float64{{1}}), "no weights")
	testkit.WantError(t, build([][]float64{{1}}, []float64{1, 2}), "2 weights for 1 points")
	testkit.WantError(t, build([][]float64{{1}, {1, 2}}, []float64{1, 2}), "index 1 has 2 coordinates")
	testkit.WantError(t, build([][]float64{{math.Inf(1)}}, []float64{1}), "not finite")
	testkit.WantError(t, build([][]float64{{1}}, []float64{math.NaN()}), "finite")

	rng := testkit.Rand(1)
	k := realKernel("gaussian")
	mu := randomMeasure(rng, normalPoints(rng, 20, 2, 1), 1, false)
	distance := func(ctx context.Context, k quadrature.Kernel, nu *quadrature.Measure) error {
		_, err := quadrature.MMD(ctx, k, mu, nu)
		return err
	}
	other := randomMeasure(rng, normalPoints(rng, 20, 2, 1), 1, false)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.WantError(t, distance(t.Context(), k, nil), "missing")
	testkit.WantError(t, distance(t.Context(), k, randomMeasure(rng, mu.Points(), 2, false)), "components")
	longer := randomMeasure(rng, normalPoints(rng, 2, 3, 1), 1, false)
	testkit.WantError(t, distance(t.Context(), k, longer), "coordinates")
	ofLongerPoints := quadrature.UnitaryKernel(quadrature.Neuron(model.ReLU), mu.Points())
	testkit.WantError(t, distance(t.Context(), ofLongerPoints, other), "not finite")
	testkit.WantError(t, distance(t.Context(), realKernel("poly,degree=3,depth=3"), other), "not finite")
	testkit.WantError(t, distance(cancelled, k, other), "canceled")
}

func TestFrequenciesGiveTheKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	const draws = 20000
	for _, spec := range []string{
		"gaussian,rate=0.7", "l1,rate=0.7", "l2,rate=0.7",
		"gaussian,rate=0.7,depth=1", "l1,rate=0.3,depth=2", "l2,rate=0.02,depth=3", "gaussian,rate=5e-9,depth=4",
		"gaussian,rate=0.2,depth=2,layer=0.2:0.5:0:1", "l1,rate=0.3,depth=3,layer=0:0.5:0.5:0",
	} {
		k := testkit.Kernel(spec)
		rng := testkit.Rand(1)
		proposal := testkit.Must(quadrature.Frequencies(k, 2))
		for _, x := range [][]float64{{0.3, -0.5}, {1.5, 1}} {
			var mean complex128
			for range draws {
				mean += quadrature.Wave{}.Eval(x, proposal(rng)) / draws
			}
			nearComplex(t, spec, mean, complex(k.Eval(x, nil)/k.At(0), 0), 3.5/math.Sqrt(draws))
		}
	}
	_, err := quadrature.Frequencies(testkit.Kernel("linear"), 2)
	testkit.WantError(t, err, "use gaussian")
}
