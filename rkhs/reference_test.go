package rkhs_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/rkhs"
)

func space(settings rkhs.Settings, format string, args ...any) *rkhs.Space {
	return testkit.Must(rkhs.New(testkit.Kernel(fmt.Sprintf(format, args...)), settings))
}

func in(dim int, format string, args ...any) *rkhs.Space {
	return space(rkhs.Settings{Dim: dim}, format, args...)
}

func compare(a, b *rkhs.Space) rkhs.Inclusion { return testkit.Must(rkhs.Compare(a, b)) }

// agrees checks a relative error, and returns it. It is 0 for equal zeros or infinities.
func agrees(t *testing.T, what string, got rkhs.Number, want, tolerance float64) float64 {
	t.Helper()
	if got.Log == math.Log(want) {
		return 0
	}
	relative := math.Abs(got.Float64()/want - 1)
	if !(relative <= tolerance) {
		t.Errorf("%s = %.15g, want %.15g within %g", what, got.Float64(), want, tolerance)
	}
	return relative
}

// A decimal is a number that the reference file writes as a string.
type decimal float64

func (d *decimal) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	*d = decimal(x)
	return err
}

type referenceKernel struct {
	Family string
	N      int
	Rate   float64
}

func (k referenceKernel) in(dim int) *rkhs.Space {
	return in(dim, "%s,rate=%v,depth=%d", k.Family, k.Rate, k.N)
}

// reference reads a block of the reference file, and returns a check to its
// precision. The test fails unless that is called as often as expected.
func reference[T any](
	t *testing.T,
	name string,
	expected int,
) (block T, check func(what string, got rkhs.Number, want decimal)) {
	var blocks map[string]json.RawMessage
	testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile("../testdata/values.json")), &blocks))
	testkit.Must(0, json.Unmarshal(blocks[name], &block))
	worst, checked := 0.0, 0
	t.Cleanup(func() {
		t.Logf("worst relative error of %d values: %.2g", checked, worst)
		if checked != expected {
			t.Errorf("want %d values", expected)
		}
	})
	return block, func(what string, got rkhs.Number, want decimal) {
		t.Helper()
		worst, checked = max(worst, agrees(t, what, got, float64(want), 1e-12)), checked+1
	}
}

func TestReferenceBellNumbers(t *testing.T) {
	block, check := reference[struct{ Beta map[int][]decimal }](t, "bell", 44)
	for order, want := range block.Beta {
		for k, got := range testkit.Must(rkhs.Bell(order, len(want))) {
			check(fmt.Sprintf("order %d, number %d", order, k), got, want[k])
		}
	}
}

func TestReferenceMixtures(t *testing.T) {
	block, check := reference[struct {
		Rows []struct {
			N       int
			Last    map[string]int `json:"last_index"`
			Weights []decimal
		}
	}](t, "mixture_weights", 18+44+211)
	for _, row := range block.Rows {
		s := in(1, "gaussian,depth=%d", row.N)
		for text, last := range row.Last {
			tolerance := testkit.Must(strconv.ParseFloat(text, 64))
			weights, omitted, err := s.Mixture(tolerance)
			if err != nil || len(weights) != last+1 || omitted.Float64() > tolerance {
				t.Fatalf("depth %d at %v: %d weights omit %v, want %d: %v", row.N, tolerance, len(weights), omitted,
					last+1, err)
			}
			for k := 0; tolerance == 1e-15 && k <= last; k++ {
				check(fmt.Sprintf("depth %d, weight %d", row.N, k), weights[k], row.Weights[k])
			}
		}
	}
}

func TestReferenceDensities(t *testing.T) {
	block, check := reference[struct {
		Rows []struct {
			referenceKernel
			Xi            []float64
			Atom, Density decimal
		}
	}](t, "spectral_density", 2*168)
	for _, row := range block.Rows {
		s := row.in(len(row.Xi))
		check(fmt.Sprint("atom of ", row), s.Atom(), row.Atom)
		check(fmt.Sprint("density of ", row), testkit.Must(s.Density(row.Xi...)), row.Density)
	}
}

func TestReferenceConstants(t *testing.T) {
	block, check := reference[struct {
		Rows []struct {
			K, G   referenceKernel
			D      int
			Lambda decimal
		}
		DotProduct []struct {
			K, G   string
			Lambda decimal
		} `json:"dot_product"`
	}](t, "inclusion_constants", 2*(67+4))
	both := func(what string, got rkhs.Inclusion, want decimal) {
		check(what, got.Constant, want)
		check(what+", from below", got.AtLeast, want)
		if finite := !math.IsInf(float64(want),
			0); got.Included == rkhs.Unknown || finite != (got.Included == rkhs.Yes) ||
			finite != got.Sharp() {
			t.Errorf("%s: %+v", what, got)
		}
	}
	for _, row := range block.Rows {
		both(fmt.Sprint(row), compare(row.K.in(row.D), row.G.in(row.D)), row.Lambda)
	}
	specs := map[string]string{
		"xy":       "rate=1",
		"2xy":      "rate=2",
		"exp(xy)":  "rate=1,depth=1",
		"exp(2xy)": "rate=2,depth=1",
	}
	raw := rkhs.Settings{Raw: true}
	for _, row := range block.DotProduct {
		both(fmt.Sprint(row), compare(space(raw, "linear,%s", specs[row.K]), space(raw, "linear,%s", specs[row.G])),
			row.Lambda)
	}
}

func TestReferencePolynomialKernel(t *testing.T) {
	block, check := reference[struct {
		X, Y  []float64
		Terms []struct {
			Alpha       []int
			Coefficient float64
		} `json:"f_terms"`
		Rows []struct {
			N, Q        int
			Value       decimal
			NormSquared decimal `json:"norm_squared"`
		}
	}](t, "polynomial_kernel", 2*8)
	var f []rkhs.Monomial
	for _, term := range block.Terms {
		f = append(f, rkhs.Monomial{Coefficient: term.Coefficient, Powers: term.Alpha})
	}
	for _, row := range block.Rows {
		s := space(rkhs.Settings{Dim: 2, Raw: true}, "poly,rate=1,degree=%d,depth=%d", row.Q, row.N)
		check(fmt.Sprint("squared norm of ", row), rkhs.Number{Log: 2 * testkit.Must(s.PolynomialNorm(f)).Log},
			row.NormSquared)

		// The signs of x.y's two terms differ, so the features cancel: at depth 4 they
		// would lose ten digits. Points with the same product and no signs serve instead.
		dot := block.X[0]*block.Y[0] + block.X[1]*block.Y[1]
		x, y := []float64{0.5, 0.25}, []float64{dot, 2 * dot}
		var value float64
		for degree := range 80 {
			for powers, scale := range testkit.Must(s.Features(degree)) {
				value += scale.Float64() * monomial(x, powers) * scale.Float64() * monomial(y, powers)
			}
		}
		check(fmt.Sprint("value of ", row), rkhs.Number{Log: math.Log(value)}, row.Value)
	}
}

func monomial(x []float64, powers []int) float64 {
	product := 1.0
	for j, p := range powers {
		product *= math.Pow(x[j], float64(p))
	}
	return product
}
