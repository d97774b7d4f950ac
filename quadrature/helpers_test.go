package quadrature_test

import (
	"encoding/json"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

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

func knownTarget(t *testing.T, k quadrature.Kernel, mu *quadrature.Measure) quadrature.Target {
	return testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu))
}

func innerOf(t *testing.T, k quadrature.Kernel, mu, nu *quadrature.Measure) complex128 {
	return testkit.Must(quadrature.Inner(t.Context(), k, mu, nu))
}

func normOf(t *testing.T, k quadrature.Kernel, mu *quadrature.Measure) float64 {
	return testkit.Must(quadrature.Norm(t.Context(), k, mu))
}

func mmdOf(t *testing.T, k quadrature.Kernel, mu, nu *quadrature.Measure) float64 {
	return testkit.Must(quadrature.MMD(t.Context(), k, mu, nu))
}

// slowInner is the definition.
func slowInner(k quadrature.Kernel, mu, nu *quadrature.Measure) (sum complex128) {
	for i, v := range mu.Points() {
		for j, w := range nu.Points() {
			value := k.Eval(v, w)
			theirs := nu.Weight(j)
			for o, weight := range mu.Weight(i) {
				sum += cmplx.Conj(weight) * value * theirs[o]
			}
		}
	}
	return sum
}

var sigma = quadrature.Neuron(model.GaussianDerivative)

func onLine(x []float64) (points [][]float64) {
	for _, v := range x {
		points = append(points, []float64{v})
	}
	return points
}

func span(n int, reach float64) []float64 { return floats.Span(make([]float64, n), -reach, reach) }
