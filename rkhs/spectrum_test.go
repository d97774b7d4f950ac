package rkhs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/rkhs"
)

var distanceBases = []string{"gaussian", "l1", "l2"}

// randomSpec returns one of the bases at a random rate, under up to three random layers.
func randomSpec(rng *rand.Rand, bases ...string) string {
	spec := fmt.Sprintf("%s,rate=%.2g,depth=%d", bases[rng.IntN(len(bases))], math.Exp2(3*rng.Float64()-2), rng.IntN(4))
	if rng.IntN(2) == 0 {
		return spec
	}
	return fmt.Sprintf("%s,layer=%v:%v:%.2f", spec, 0.25*float64(rng.IntN(2)), 0.25*float64(rng.IntN(3)),
		0.1+rng.Float64()/2)
}

func TestMixtureSumsToTheKernel(t *testing.T) {
	rng := testkit.Rand(1)
	for range 200 {
		raw := rng.IntN(2) == 0
		s := space(rkhs.Settings{Raw: raw}, "%s", randomSpec(rng, distanceBases...))
		k, factor := s.Kernel(), 1.0
		if raw {
			factor = math.Exp(tower.LogDivisor(k))
		}
		weights, omitted, err := s.Mixture(math.Pow(10, -1-12*rng.Float64()))
		if err != nil {
			t.Fatal(err)
		}
		for _, distance := range []float64{0, 0.1 * rng.Float64(), 3 * rng.Float64()} {
			base, sum := testkit.Must(k.WithDepth(0)).At(distance), 0.0
			for j, w := range weights {
				sum += w.Float64() * math.Pow(base, float64(j))
			}
			// The bound is met with equality at distance 0.
			missing, rounding := factor*k.At(distance)-sum, 1e-13*factor*k.At(0)
			if missing < -rounding || missing > omitted.Float64()+rounding ||
				distance == 0 && missing < omitted.Float64()-rounding {
				t.Errorf("%v at %v: the sum misses %g, and claims %v", k, distance, missing, omitted)
			}
		}
	}
}

// halfLine integrates f over r > 0 by the trapezoid rule in log r.
func halfLine(step, from, to float64, f func(r float64) float64) (sum float64) {
	for x := from; x < to; x += step {
		sum += step * math.Exp(x) * f(math.Exp(x))
	}
	return sum
}

func TestDensityIntegratesToTheDiagonal(t *testing.T) {
	rng := testkit.Rand(2)
	for i := range 40 {
		base := distanceBases[i%3]
		dim, to := 1+rng.IntN(5), 32.0
		switch base {
		case "l1":
			dim = 1
		case "gaussian":
			to = 6
		}
		s, d := in(dim, "%s", randomSpec(rng, base)), float64(dim)
		mass := halfLine(0.1, -30, to, func(r float64) float64 {
			return testkit.Must(s.Density(r)).Float64() * math.Pow(
				r,
				d-1,
			) * 2 * math.Pow(math.Pi, d/2) / math.Gamma(
				d/2,
			)
		})
		testkit.Near(t, fmt.Sprint(s.Kernel(), " in ", dim), (s.Atom().Float64()+mass)/s.Kernel().At(0), 1, 1e-10)
	}

	// The density of l1 is not radial.
	s := in(2, "l1,rate=0.7,depth=2,layer=0.25:0.25:0.5")
	mass := halfLine(0.4, -25, 28, func(x float64) float64 {
		return halfLine(0.4, -25, 28, func(y float64) float64 { return 4 * testkit.Must(s.Density(x, -y)).Float64() })
	})
	testkit.Near(t, "l1 in 2", s.Atom().Float64()+mass, 1, 1e-9)
}

func TestDensityIntegratesIn3072Dimensions(t *testing.T) {
	const d = 3072
	logGamma, _ := math.Lgamma(d / 2)
	logArea := math.Ln2 + d/2*math.Log(math.Pi) - logGamma
	for spec, grid := range map[string][3]float64{"gaussian,depth=3": {0.008, 4, 8}, "l2,depth=3": {0.1, 0, 36}} {
		s := in(d, "%s", spec)
		mass := halfLine(grid[0], grid[1], grid[2], func(r float64) float64 {
			return math.Exp(testkit.Must(s.Density(r)).Log + logArea + (d-1)*math.Log(r))
		})
		testkit.Near(t, spec, s.Atom().Float64()+mass, 1, 1e-9)
	}
}

func TestPlain(t *testing.T) {
	for _, base := range distanceBases {
		for depth, want := range []string{"0", "0.368", "0.217", "0.0315", "7.91e-08"} {
			s := in(1, "%s,rate=3,depth=%d", base, depth)
			plain, gap, err := s.Plain()
			if err != nil || fmt.Sprintf("%.3g", gap) != want || plain.Depth() != 0 ||
				plain.Rate() != 3*s.Kernel().Slope() {
				t.Errorf("%v is within %v of %v, want %s: %v", s.Kernel(), gap, plain, want, err)
			}
		}
	}
	// Five times the square of a kernel is that kernel at twice the rate.
	plain, gap, err := in(1, "l1,layer=0:0:5").Plain()
	if err != nil || plain.Rate() != 2 || gap > 1e-15 {
		t.Errorf("got %v within %v: %v", plain, gap, err)
	}
}

func TestNumberPrintsAtAnySize(t *testing.T) {
	for log, want := range map[float64]string{
		math.Inf(-1): "0", math.Inf(1): "+Inf", 1: "2.71828",
		3072 * math.Ln2: "5.80961e+924", -1000*math.Ln10 - 1e-10: "1e-1000",
	} {
		if got := (rkhs.Number{Log: log}).String(); got != want {
			t.Errorf("exp(%v) prints as %s, want %s", log, got, want)
		}
	}
}

func TestErrorsSayWhy(t *testing.T) {
	newError := func(spec string, settings rkhs.Settings) error {
		_, err := rkhs.New(testkit.Kernel(spec), settings)
		return err
	}
	testkit.WantError(t, newError("precomputed,depth=1", rkhs.Settings{}), "known only on the rows")
	testkit.WantError(t, newError("sigmoid", rkhs.Settings{}), "positive definite")
	testkit.WantError(t, newError("poly,offset=-1", rkhs.Settings{}), "positive definite")
	testkit.WantError(t, newError("poly,offset=9,depth=4", rkhs.Settings{}), "overflows")
	testkit.WantError(t, newError("l1", rkhs.Settings{Dim: -1}), "dimension")
	testkit.WantError(t, newError("l1", rkhs.Settings{Base: []float64{0, 1}}), "linear")
	testkit.WantError(t, newError("linear", rkhs.Settings{Base: []float64{1, -1}}), "coefficient 1", "not negative")
	testkit.WantError(t, newError("linear", rkhs.Settings{Base: []float64{1, 0}}), "degree from 1")

	for spec, want := range map[string]string{
		"l2,depth=4": "157,000,000",
		"linear":     "dot product",
		"l1,depth=4,layer=0:0:0:0:0:0:0:0:0:0:0:0:1": "degree is 20736",
	} {
		_, _, err := in(1, "%s", spec).Mixture(1e-9)
		testkit.WantError(t, err, want)
		_, err = in(1, "%s", spec).Density(1)
		testkit.WantError(t, err, want)
	}
	s := in(1, "gaussian,depth=1")
	_, _, err := s.Mixture(0)
	testkit.WantError(t, err, "tolerance")
	_, err = s.Density(1, 2)
	testkit.WantError(t, err, "at most 1")
	_, err = s.Density(1e200)
	testkit.WantError(t, err, "terms")
	_, err = s.Features(1)
	testkit.WantError(t, err, "monomials")
	_, err = rkhs.Bell(6, 1)
	testkit.WantError(t, err, "from 1 to 5")
	_, err = rkhs.Compare(s, in(2, "l1"))
	testkit.WantError(t, err, "1 and 2 dimensions")
	_, _, err = in(1, "l1,depth=3,layer=0:0:1e300").Plain()
	testkit.WantError(t, err, "beyond float64")
}
