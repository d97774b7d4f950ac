package rkhs_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/rkhs"
)

// wantConstant checks an answer against the logarithm of the smallest constant.
func wantConstant(t *testing.T, a, b *rkhs.Space, log float64) {
	t.Helper()
	got := compare(a, b)
	ok := got.Included == rkhs.Yes && got.Sharp() && math.Abs(got.Constant.Log-log) <= 1e-12*max(1, math.Abs(log))
	if math.IsInf(log, 1) {
		ok = got.Included == rkhs.No
	}
	if !ok {
		t.Errorf("%v in %v: %+v (log %v), want %v (log %v)", a.Kernel(), b.Kernel(), got, got.Constant.Log,
			rkhs.Number{Log: log}, log)
	}
}

var never = math.Inf(1)

func TestClosedForms(t *testing.T) {
	rng := testkit.Rand(3)
	for _, dim := range []int{1, 2, 7, 3072} {
		for range 10 {
			a := math.Exp(rng.NormFloat64())
			b := math.Exp(rng.NormFloat64())
			d := float64(dim)
			check := func(first, second string, log float64) {
				t.Helper()
				wantConstant(t, in(dim, "%s,rate=%v", first, a), in(dim, "%s,rate=%v", second, b), log)
			}
			step := math.Log(b / a)
			if a <= b {
				check("gaussian", "gaussian", d/2*step)
			} else {
				check("gaussian", "gaussian", never)
			}
			check("l1", "l1", d*math.Abs(step))
			check("l2", "l2", max(-step, d*step))
			z := max(0, 4*a-b*b)
			check("gaussian", "l1", d*(math.Log(math.Sqrt(math.Pi/(4*a))*(b*b+z)/b)-z/(4*a)))
			z = max(0, 2*a*(d+1)-b*b)
			logGamma, _ := math.Lgamma((d + 1) / 2)
			check("gaussian", "l2",
				-d/2*math.Log(4*math.Pi*a)-z/(4*a)-logGamma-math.Log(b)+(d+1)/2*math.Log(math.Pi*(b*b+z)))
			check("l1", "gaussian", never)
			check("l2", "gaussian", never)
			if dim > 1 {
				check("l1", "l2", never)
				check("l2", "l1", never)
			}
		}
	}
}

func TestSuccessiveDepths(t *testing.T) {
	c := []float64{1, math.E, math.Exp(math.E), math.Exp(math.Exp(math.E))}
	for _, dim := range []int{2, 3072} {
		for n := range 4 {
			pair := func(base string) (*rkhs.Space, *rkhs.Space) {
				return in(dim, "%s,depth=%d", base, n), in(dim, "%s,depth=%d", base, n+1)
			}
			for _, base := range distanceBases {
				low, high := pair(base)
				up := low.Atom().Log - high.Atom().Log
				if n < 3 {
					up = max(up, testkit.Must(low.Density()).Log-testkit.Must(high.Density()).Log)
				}
				wantConstant(t, low, high, up)
				switch {
				case n == 0 || base == "gaussian":
					wantConstant(t, high, low, never)
				case base == "l2":
					wantConstant(t, high, low, math.Log(c[n]))
				case n < 3 || dim == 2:
					wantConstant(t, high, low,
						testkit.Must(rkhs.Bell(n+2, dim+1))[dim].Log-testkit.Must(rkhs.Bell(n+1, dim+1))[dim].Log)
				}
			}
		}
	}
	// The raw constant at depth 1 in one dimension is e^e, where the paper's bound is 3.8e6.
	raw := rkhs.Settings{Raw: true}
	wantConstant(t, space(raw, "l1,depth=2"), space(raw, "l1,depth=1"), math.E)
}

// The Bell numbers behind the constant of l1 are moments of the mixture, which
// the density reaches by another route at a frequency beyond all its rates.
func TestLimitIn3072Dimensions(t *testing.T) {
	xi := make([]float64, 3072)
	for j := range xi {
		xi[j] = 1e12
	}
	high, low := in(len(xi), "l1,depth=2"), in(len(xi), "l1,depth=1")
	ratio := testkit.Must(high.Density(xi...)).Log - testkit.Must(low.Density(xi...)).Log
	testkit.Near(t, "log constant", compare(high, low).Constant.Log, ratio, 1e-7)
}

func TestPolynomialLayersOnAGaussian(t *testing.T) {
	// P(P(t)) for P = (t + t^2)/2 has the coefficients 1/4, 3/8, 1/4, 1/8.
	layered, plain := in(3, "gaussian,rate=0.1,depth=2,layer=0:0.5:0.5"), in(3, "gaussian,rate=0.4")
	var sum float64
	for k, m := range []float64{0.25, 0.375, 0.25, 0.125} {
		sum += m * math.Pow(4/float64(k+1), 1.5)
	}
	wantConstant(t, layered, plain, math.Log(sum))
	wantConstant(t, plain, layered, math.Log(8))
	wantConstant(t, layered, in(3, "gaussian,rate=0.399"), never)
	wantConstant(t, in(3, "gaussian,rate=0.1,layer=0:0:0:1"), in(3, "gaussian,rate=0.3"), 0)
}

// Each row gives what the layers up to depth 3 do. Compare must tell the same story.
func TestWhatALayerDoes(t *testing.T) {
	const same, constants, grows = rkhs.Same, rkhs.GainsConstants, rkhs.Grows
	rows := map[string][2]rkhs.Change{
		"gaussian": {
			grows,
			grows,
		},
		"gaussian,layer=0:0.5:0.5": {grows, grows},
		"gaussian,layer=0.2:0:0.8": {grows, grows},
		"gaussian,layer=0.5:0.5":   {constants, same},
		"gaussian,layer=0:2:0":     {same, same},
		"linear":                   {grows, grows},
		"poly,degree=2":            {grows, grows},
		"poly,offset=0.5":          {grows, grows},
		"linear,layer=0:0:1": {
			rkhs.Replaces,
			rkhs.Replaces,
		},
		"linear,layer=0:1:1": {grows, grows},
		"linear,layer=1:1":   {constants, same},
	}
	for _, base := range []string{"l1", "l2"} {
		rows[base] = [2]rkhs.Change{constants, same}
		rows[base+",layer=0:0.5:0.5"] = [2]rkhs.Change{same, same}
		rows[base+",layer=0.2:0:0.8"] = [2]rkhs.Change{constants, same}
	}
	for spec, row := range rows {
		for depth := range 4 {
			low, high := in(2, "%s,depth=%d", spec, depth), in(2, "%s,depth=%d", spec, depth+1)
			want := row[min(depth, 1)]
			up := compare(low, high)
			down := compare(high, low)
			if got := testkit.Must(low.NextLayer()); got != want {
				t.Errorf("%v: the next layer %v, want %v", low.Kernel(), got, want)
			}
			onlyConstants := strings.Contains(down.Reason, "nothing else") ||
				low.Kernel().Layer() != nil && strings.Contains(down.Reason, "terms of degree 0")
			if up.Included == rkhs.Unknown || down.Included == rkhs.Unknown || up.Sharp() != (want != rkhs.Replaces) ||
				down.Sharp() != (want == same) || onlyConstants != (want == constants) {
				t.Errorf("%v: want %v, but upward %+v and downward %+v", low.Kernel(), want, up, down)
			}
		}
	}
	// With P(0) > 0, the space is that of a plain kernel plus the constants.
	for layered, plain := range map[string]string{
		"gaussian,depth=2,layer=0.2:0.3:0.5": "gaussian,rate=4,layer=1:1",
		"l1,depth=2,layer=0.2:0.3:0.5":       "l1,layer=1:1",
		"l2,depth=3":                         "l2,layer=1:1",
	} {
		a, b := in(2, "%s", layered), in(2, "%s", plain)
		if !compare(a, b).Sharp() || !compare(b, a).Sharp() {
			t.Errorf("%s and %s differ: %+v, %+v", layered, plain, compare(a, b), compare(b, a))
		}
	}
}

func TestCompositionRules(t *testing.T) {
	atMost := func(a, b *rkhs.Space, bound float64) {
		t.Helper()
		if got := compare(a, b); !(got.Constant.Log <= bound+1e-12) {
			t.Errorf("%v in %v: %+v, want at most %v", a.Kernel(), b.Kernel(), got, math.Exp(bound))
		}
	}
	rng, raw := testkit.Rand(4), rkhs.Settings{Dim: 2, Raw: true}
	for range 30 {
		// K lies inside g(K) at 1 over g's linear coefficient.
		base := fmt.Sprintf("%s,rate=%v", []string{"gaussian", "l1", "l2", "poly,offset=1"}[rng.IntN(4)],
			0.1+rng.Float64())
		a := [3]float64{rng.Float64(), rng.Float64(), rng.Float64()}
		layer := fmt.Sprintf("layer=%v:%v:%v", a[0], a[1], a[2])
		atMost(space(raw, "%s", base), space(raw, "%s,%s", base, layer), -math.Log(a[1]))
		atMost(space(raw, "%s", base), space(raw, "%s,depth=1", base), 0)

		// A layer of degree 2 at most squares a constant, and g(K) lies inside g(cG) at 1.
		first := fmt.Sprintf("%s,rate=%v", []string{"gaussian", "l2"}[rng.IntN(2)], 0.1+rng.Float64())
		c := compare(in(2, "%s", first), in(2, "l2")).Constant.Float64()
		atMost(in(2, "%s,%s", first, layer), in(2, "l2,%s", layer), 2*math.Log(max(1, c)))
		atMost(in(2, "%s,%s", first, layer), in(2, "l2,layer=%v:%v:%v", a[0], a[1]*c, a[2]*c*c), 0)

		k, g := raw, raw
		k.Base, g.Base = a[:], []float64{rng.Float64(), rng.Float64(), rng.Float64()}
		c = compare(space(k, "linear"), space(g, "linear")).Constant.Float64()
		for j := range g.Base {
			g.Base[j] *= c
		}
		atMost(space(k, "linear,depth=2"), space(g, "linear,depth=2"), 0)
	}

	// Above 1, exp may lose an inclusion or keep it.
	wantConstant(t, in(1, "linear,rate=2"), in(1, "linear"), math.Ln2)
	wantConstant(t, in(1, "linear,rate=2,depth=1"), in(1, "linear,depth=1"), never)
	wantConstant(t, in(1, "gaussian"), in(1, "l1"), math.Log(2*math.Sqrt(math.Pi))-0.75)
	if kept := compare(in(1, "gaussian,depth=1"), in(1, "l1,depth=1")); !strings.HasSuffix(
		kept.Reason,
		"at frequency 1.75333",
	) {
		t.Errorf("got %+v", kept)
	}
}

func TestAnswersWithoutAConstant(t *testing.T) {
	for _, c := range []struct {
		first, second string
		want          rkhs.Answer
	}{
		{"gaussian,depth=2", "gaussian,rate=0.066,depth=3", rkhs.Yes},
		{"gaussian", "l1,depth=4", rkhs.Yes},
		{"linear,rate=2,depth=1", "linear,depth=2", rkhs.Yes},
		{"linear,depth=1", "poly,degree=2,depth=2", rkhs.No},
		{"poly,offset=0.2,degree=1,depth=2", "linear,depth=2", rkhs.No},
		{"linear", "gaussian", rkhs.No},
		{"gaussian", "poly,offset=1", rkhs.No},
		{"gaussian", "poly,degree=2,depth=1", rkhs.No},
		{"l2", "linear,depth=1", rkhs.No},
		{"gaussian,depth=1", "linear,rate=99,depth=1", rkhs.No},
		{"gaussian,depth=4", "linear,rate=99,depth=4", rkhs.No},
		{"gaussian", "linear,depth=2", rkhs.Yes},
		// Coefficient n of the second is above 1/(n/2)!, and that of the first is 3^n/n!.
		{"linear,rate=3,depth=1", "poly,degree=2,offset=1,depth=1", rkhs.Yes},
		{"linear,depth=4,layer=0:0:0:0:0:0:0:0:0:0:0:0:1", "linear,depth=1", rkhs.Unknown},
		// The ratio of the coefficients falls until far beyond those that are examined.
		{"poly,degree=2,offset=1,rate=1.0001,depth=1", "poly,degree=2,offset=2,depth=1", rkhs.No},
	} {
		if got := compare(in(2, "%s", c.first),
			in(2, "%s", c.second)); got.Included != c.want || got.Constant.Log != never ||
			got.Reason == "" {
			t.Errorf("%s in %s: %+v, want %v", c.first, c.second, got, c.want)
		}
	}
}

// The functional f^(n)(0) has the squared norm (2n)!/n! a^n under a Gaussian at
// rate a, and n! b^n under exp(b x y). The ratio C(2n, n) (a/b)^n needs b >= 4a.
func TestGaussianInsideAnExponential(t *testing.T) {
	wantConstant(t, in(1, "gaussian"), in(1, "linear,rate=3.999,depth=1"), never)
	wantConstant(t, in(1, "gaussian,layer=0:1:1"), in(1, "linear,rate=7.999,depth=1"), never)

	rng := testkit.Rand(8)
	for _, pair := range [][2]string{
		{"gaussian,rate=0.5", "linear,rate=2,depth=1"},
		{"gaussian,rate=0.25,depth=2,layer=1:2:3", "poly,degree=1,offset=1,rate=4,depth=1"},
		{"gaussian,rate=0.1,depth=1", "linear,rate=0.4,depth=2"},
		{"gaussian,rate=0.02,depth=2", "linear,rate=0.1,depth=3"},
	} {
		for dim := 1; dim <= 3; dim++ {
			a, b := in(dim, "%s", pair[0]), in(dim, "%s", pair[1])
			got := compare(a, b)
			least, ok := leastEigenvalue(a, b, got.Constant.Float64(), testkit.Matrix(rng, 30, dim, 1))
			origin := a.Kernel().At(0) / b.Kernel().At(0)
			if got.Included != rkhs.Yes || !ok || least < -1e-11 || math.Abs(got.AtLeast.Float64()/origin-1) > 1e-12 {
				t.Errorf("%v in %d: %+v leaves the eigenvalue %v, and the ratio at the origin is %v", pair, dim, got,
					least, origin)
			}
		}
	}
}

// leastEigenvalue returns that of the Gram matrix of b - a/c, unless c or the kernels are infinite.
func leastEigenvalue(a, b *rkhs.Space, c float64, x *data.Matrix) (least float64, ok bool) {
	k, g := testkit.Gram(a.Kernel(), x), testkit.Gram(b.Kernel(), x)
	// Dividing by the diagonal keeps the signs of the eigenvalues, and evens out their sizes.
	difference := mat.NewSymDense(len(g), nil)
	for i := range g {
		for j := range g {
			difference.SetSym(i, j, (g[i][j]-k[i][j]/c)/math.Sqrt(g[i][i])/math.Sqrt(g[j][j]))
		}
	}
	if c == never || !(mat.Norm(difference, 1) < never) {
		return 0, false
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(difference, false) {
		return -never, true
	}
	return eigen.Values(nil)[0], true
}

func TestConstantsMakePositiveSemidefiniteDifferences(t *testing.T) {
	rng, checked := testkit.Rand(5), 0
	for i := range 600 {
		bases := distanceBases
		if i%3 == 0 {
			bases = []string{"linear", "poly,degree=2", "poly,degree=2,offset=0.3"}
		}
		dim := 1 + rng.IntN(3)
		a, b := in(dim, "%s", randomSpec(rng, bases...)), in(dim, "%s", randomSpec(rng, bases...))
		c := compare(a, b).Constant.Float64()
		least, ok := leastEigenvalue(a, b, c, testkit.Matrix(rng, 30, dim, 1))
		if !ok {
			continue
		}
		checked++
		if least < -1e-11 {
			t.Errorf("%v in %v, in %d: %v leaves the eigenvalue %v", a.Kernel(), b.Kernel(), dim, c, least)
		}
	}
	if checked < 150 {
		t.Errorf("only %d pairs had a constant", checked)
	}
}

// A scan of the densities must come close to a sharp constant, and never pass it,
// on the diagonal or off it.
func TestConstantsAgainstAScan(t *testing.T) {
	rng, checked := testkit.Rand(6), 0
	for checked < 120 {
		dim := 1 + rng.IntN(3)
		a, b := in(dim, "%s", randomSpec(rng, distanceBases...)), in(dim, "%s", randomSpec(rng, distanceBases...))
		got := compare(a, b)
		if got.Constant.Log == never {
			continue
		}
		checked++
		seen, xi := math.Inf(-1), make([]float64, dim)
		if a.Atom().Float64() > 0 {
			seen = a.Atom().Log - b.Atom().Log
		}
		to := 14.0
		if strings.HasPrefix(a.Kernel().String(), "gaussian") {
			to = 5
		}
		for step, x := 0, -6.0; x < to; step, x = step+1, x+0.02 {
			for j := range xi {
				xi[j] = math.Exp(x + float64(step%2*j)*rng.NormFloat64()/2)
			}
			seen = max(seen, testkit.Must(a.Density(xi...)).Log-testkit.Must(b.Density(xi...)).Log)
		}
		if !got.Sharp() || seen > got.Constant.Log+1e-9 || seen < got.Constant.Log-0.01 {
			t.Errorf("%v in %v, in %d: %+v, but a scan finds %v", a.Kernel(), b.Kernel(), dim, got, math.Exp(seen))
		}
	}
}

// In many dimensions one term rules each density, so their ratio has plateaus,
// which must not use up the search. Here it stays below the ratio of the floors,
// which is e_2(0) e_3(1) / (e_2(1) e_3(0)).
func TestSearchPassesPlateaus(t *testing.T) {
	wantConstant(t, in(3072, "l1,rate=2,depth=2"), in(3072, "l1,depth=3"), 1-math.E+math.Exp(math.E)-math.E)
}
