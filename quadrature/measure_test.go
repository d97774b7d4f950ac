package quadrature_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

// A digits is a reference value, which is a string of 25 digits.
type digits float64

func (d *digits) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	*d = digits(x)
	return err
}

func reference[T any](t *testing.T, key string) (section T) {
	t.Helper()
	var all map[string]json.RawMessage
	err := json.Unmarshal(testkit.Must(os.ReadFile("../testdata/values.json")), &all)
	if err == nil {
		err = json.Unmarshal(all[key], &section)
	}
	if err != nil {
		t.Fatal(err)
	}
	return section
}

func nearComplex(t *testing.T, what string, got, want complex128, tolerance float64) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v within %.2g", what, got, want, tolerance)
	}
}

func realKernel(spec string) quadrature.Kernel { return quadrature.RealKernel(testkit.Kernel(spec)) }

// twisted is a kernel with complex values: a Gaussian times exp(i (v_0 - w_0)).
func twisted(rate float64) quadrature.Kernel {
	k := realKernel(fmt.Sprintf("gaussian,rate=%v", rate))
	return quadrature.Func(func(v, w []float64) complex128 { return k.Eval(v, w) * cmplx.Rect(1, v[0]-w[0]) })
}

func normalPoints(rng *rand.Rand, n, dim int, width float64) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		points[i] = quadrature.Normal(dim, width)(rng)
	}
	return points
}

// randomMeasure has real weights if its phases are not free.
func randomMeasure(rng *rand.Rand, points [][]float64, components int, phases bool) *quadrature.Measure {
	weights := make([][]complex128, components)
	for o := range weights {
		for range points {
			w := complex(rng.NormFloat64(), 0)
			if phases {
				w += complex(0, rng.NormFloat64())
			}
			weights[o] = append(weights[o], w)
		}
	}
	return testkit.Must(quadrature.NewMeasure(points, weights...))
}

// slowInner is the definition.
func slowInner(k quadrature.Kernel, mu, nu *quadrature.Measure) (sum complex128) {
	for i, v := range mu.Points() {
		for j, w := range nu.Points() {
			value, theirs := k.Eval(v, w), nu.Weight(j)
			for o, weight := range mu.Weight(i) {
				sum += cmplx.Conj(weight) * value * theirs[o]
			}
		}
	}
	return sum
}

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
		mu, nu, name := measure(ref.Mu, m.Mu), measure(ref.Nu, m.Nu), row.Measures+" "+row.Kernel.Family
		testkit.Near(t, name+": total variation", mu.TotalVariation(), float64(m.TV), 1e-14)
		testkit.Near(t, name+": norm", testkit.Must(quadrature.Norm(t.Context(), k, mu)), math.Sqrt(float64(row.Norm)), 1e-13)
		testkit.Near(t, name+": MMD", testkit.Must(quadrature.MMD(t.Context(), k, mu, nu)), float64(row.MMD), 1e-13)
		nearComplex(t, name+": inner product", testkit.Must(quadrature.Inner(t.Context(), k, mu, nu)), complex(row.Inner[0], row.Inner[1]), 1e-13)
	}
	for _, row := range ref.Close.Rows {
		at := func(x float64) *quadrature.Measure {
			return testkit.Must(quadrature.NewMeasure([][]float64{{x}}, []float64{1}))
		}
		mmd := testkit.Must(quadrature.MMD(t.Context(), realKernel(fmt.Sprintf("gaussian,rate=1,depth=%d", row.N)), at(0), at(row.R)))
		testkit.Near(t, fmt.Sprint("close pair ", row), mmd/float64(row.MMD), 1, 1e-13)
	}
}

func TestLargeSumsMatchTheDefinition(t *testing.T) {
	rng := testkit.Rand(1)
	for _, k := range []quadrature.Kernel{realKernel("gaussian,depth=3,rate=0.01"), realKernel("l1"), realKernel("poly,degree=2,offset=1"), twisted(0.3)} {
		mu, nu := randomMeasure(rng, normalPoints(rng, 201, 3, 1), 2, true), randomMeasure(rng, normalPoints(rng, 45, 3, 1), 2, false)
		across := slowInner(k, mu, nu)
		nearComplex(t, "inner product", testkit.Must(quadrature.Inner(t.Context(), k, mu, nu)), across, 1e-9)
		nearComplex(t, "its mirror", testkit.Must(quadrature.Inner(t.Context(), k, nu, mu)), cmplx.Conj(across), 1e-9)
		want := math.Sqrt(real(slowInner(k, mu, mu) + slowInner(k, nu, nu) - 2*across))
		testkit.Near(t, "MMD", testkit.Must(quadrature.MMD(t.Context(), k, mu, nu)), want, 1e-9)
		testkit.Near(t, "MMD from itself", testkit.Must(quadrature.MMD(t.Context(), k, mu, mu)), 0, 0)
	}
}

func TestEqualPointsMerge(t *testing.T) {
	mu := testkit.Must(quadrature.NewMeasure([][]float64{{0, 1}, {2, 0}, {math.Copysign(0, -1), 1}}, []float64{3, -1, -2}))
	if mu.Len() != 2 || mu.TotalVariation() != 2 || mu.EffectiveSize() != 2 {
		t.Errorf("%d atoms, total variation %v, effective size %v, want 2 of each", mu.Len(), mu.TotalVariation(), mu.EffectiveSize())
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

	rng, k := testkit.Rand(1), realKernel("gaussian")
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
	testkit.WantError(t, distance(t.Context(), k, randomMeasure(rng, normalPoints(rng, 2, 3, 1), 1, false)), "coordinates")
	testkit.WantError(t, distance(t.Context(), quadrature.UnitaryKernel(quadrature.Neuron(model.ReLU), mu.Points()), other), "not finite")
	testkit.WantError(t, distance(t.Context(), realKernel("poly,degree=3,depth=3"), other), "not finite")
	testkit.WantError(t, distance(cancelled, k, other), "canceled")
}

func TestFrequenciesGiveTheKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	const draws = 20000
	for _, spec := range []string{
		"gaussian,rate=0.7", "l1,rate=0.7", "l2,rate=0.7", "gaussian,rate=0.7,depth=1", "l1,rate=0.3,depth=2", "l2,rate=0.02,depth=3",
		"gaussian,rate=5e-9,depth=4", "gaussian,rate=0.2,depth=2,layer=0.2:0.5:0:1", "l1,rate=0.3,depth=3,layer=0:0.5:0.5:0",
	} {
		k, rng := testkit.Kernel(spec), testkit.Rand(1)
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
