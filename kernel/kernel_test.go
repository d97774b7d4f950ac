package kernel

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/tower"
)

func must(t *testing.T, format string, args ...any) Kernel {
	t.Helper()
	k, err := Parse(fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func within(t *testing.T, k Kernel, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)+1e-300) {
		t.Errorf("%v: %s = %v, want %v", k, what, got, want)
	}
}

type referenceBlock struct {
	X, Y []float64
	Rows []struct {
		Family  string
		N, Q    int
		Rate, R float64
		Value   float64 `json:"value,string"`
		Log     float64 `json:"log_value,string"`
		Slope   float64 `json:"slope,string"`
		C       float64 `json:"c,string"`
	}
}

func reference(t *testing.T, name string) referenceBlock {
	t.Helper()
	text, err := os.ReadFile("../testdata/values.json")
	if err != nil {
		t.Fatal(err)
	}
	var blocks map[string]json.RawMessage
	var block referenceBlock
	if err := json.Unmarshal(text, &blocks); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(blocks[name], &block); err != nil || len(block.Rows) == 0 {
		t.Fatalf("%s has %d rows: %v", name, len(block.Rows), err)
	}
	return block
}

func TestReferenceValues(t *testing.T) {
	bases := map[string][]string{"gaussian": {"gaussian"}, "exponential": {"l1", "l2"}}
	for _, row := range reference(t, "kernel_values").Rows {
		for _, base := range bases[row.Family] {
			k, r := must(t, "%s,rate=%v,depth=%d", base, row.Rate, row.N), row.R
			if k.base != L1 {
				r *= r
			}
			within(t, k, fmt.Sprint("log value at ", row.R), k.logValue(r), row.Log, 1e-14)
			within(t, k, fmt.Sprint("value at ", row.R), k.Eval([]float64{row.R}, nil), row.Value,
				1e-14*max(1, -row.Log))
		}
	}
	points := reference(t, "kernel_values_points")
	for _, row := range points.Rows {
		k := must(t, "%s,rate=%v,depth=%d", row.Family, row.Rate, row.N)
		within(t, k, "value", k.Eval(points.X, points.Y), row.Value, 1e-14*max(1, -row.Log))
	}
}

func TestReferenceTower(t *testing.T) {
	levels := reference(t, "tower").Rows
	for _, row := range levels {
		k := must(t, "gaussian,depth=%d", row.N)
		within(t, k, "slope", k.Slope(), row.Slope, 1e-15)
		if row.N < MaxDepth {
			within(t, k, "log divisor", tower.LogDivisor(k), math.Log(row.C), 1e-15)
		}
	}
	// The reference holds the raw tower, c_n times ours. At depth 4, c_n has no
	// float64 value, but its logarithm is c_3.
	poly := reference(t, "polynomial_kernel")
	dot := poly.X[0]*poly.Y[0] + poly.X[1]*poly.Y[1]
	for _, row := range poly.Rows {
		k := must(t, "poly,rate=1,degree=%d,depth=%d", row.Q, row.N)
		within(t, k, "log value", k.logValue(dot), math.Log(row.Value)-levels[row.N-1].C, 1e-14)
		if row.N < MaxDepth {
			within(t, k, "value", k.Eval(poly.X, poly.Y), row.Value/levels[row.N].C, 1e-12)
		}
	}
}

func TestClosedForms(t *testing.T) {
	x, y := []float64{1, 2}, []float64{3, -1} // x.y = 1, |x-y|^2 = 13
	g := math.Exp(-1.3)
	p := func(v float64) float64 { return 0.25 + 0.75*v*v }
	for spec, want := range map[string]float64{
		"linear":                              1,
		"linear,rate=0.5,depth=1":             math.Exp(-0.5),
		"poly,rate=2,offset=1":                27,
		"poly,rate=1,offset=-3,degree=5":      -32,
		"sigmoid,rate=0.5,offset=-1":          math.Tanh(-0.5),
		"precomputed,rate=0.5,depth=1":        math.Exp(-0.5),
		"rbf,gamma=0.1,layer=0.25:0:0.75":     p(g),
		"rbf,rate=.1,layer=.25:0:.75,depth=3": p(p(p(g))),
	} {
		k := must(t, "%s", spec)
		within(t, k, "value", k.Eval(x, y), want, 1e-14)
	}
}

func TestSlopeIsTheDerivative(t *testing.T) {
	for _, spec := range []string{"l1,depth=3", "l1,depth=2,layer=0:0.5:0.5", "l1,depth=3,layer=1:2:0:0.5"} {
		k, h := must(t, "%s", spec), 1e-9
		within(t, k, "slope", k.Slope(), math.Log(k.At(0)/k.At(h))/h, 1e-5)
	}
}

func TestWithDepth(t *testing.T) {
	if k, err := must(t, "l1,layer=0:1:1").WithDepth(3); err != nil || k.String() != "l1,depth=3,layer=0:1:1" {
		t.Errorf("got %v: %v", k, err)
	}
	if k, err := must(t, "sigmoid").WithDepth(1); err == nil {
		t.Errorf("got %v, which is not a kernel", k)
	}
}

func TestParseErrorsSayWhy(t *testing.T) {
	for spec, want := range map[string]string{
		"gaussian,depth=5":           "overflows",
		"gaussian,depth=5,layer=0:1": "largest depth is 4",
		"gaussian,depth=-1":          "from 0 to 4",
		"gaussian,depth=1.5":         "whole number",
		"gaussian,layer=1:-0.5:1":    "negative",
		"gaussian,layer=2":           "constant",
		"gaussian,layer=1:0":         "constant",
		"gaussian,layer=tanh":        "exp or coefficients",
		"sigmoid,depth=1":            "not positive definite",
		"poly,offset=-1,depth=2":     "not positive definite",
		"poly,degree=0":              "degree must be",
		"gaussian,rate=0":            "positive",
		"gaussian,rate=nan":          "finite",
		"gaussian,rate=1,gamma=2":    "twice",
		"gaussian,degree=2":          "gaussian has no degree",
		"gaussian,width=2":           "unknown key",
		"gaussian,3":                 "key=value",
		"cauchy":                     "unknown name",
		"":                           "unknown name",
	} {
		if _, err := Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) gave %v, want an error with %q", spec, err, want)
		}
	}
}

func FuzzParseRoundTrips(f *testing.F) {
	for _, spec := range []string{
		"gaussian", " RBF , gamma = 1e-300", "l2,rate=0.1,depth=4",
		"poly,degree=2,offset=0.3,layer=0:1:2", "l1,depth=0,layer=1:1", "sigmoid,offset=-1",
	} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		k, err := Parse(spec)
		if err != nil {
			return
		}
		if again, err := Parse(k.String()); err != nil || !reflect.DeepEqual(again, k) {
			t.Errorf("%q became %q and then %q: %v", spec, k, again, err)
		}
	})
}
