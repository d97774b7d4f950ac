// Package gramtest is the contract of package gram's interfaces. It compares any
// implementation of them with the scalar definitions, on every kind of map and row.
package gramtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
)

// exact is the error allowed of a float64 value, relative to the largest or to 1.
const exact = 1e-13

// Kernels returns every base, with every kind of layer at every depth.
func Kernels() []kernel.Kernel {
	kernels := []kernel.Kernel{
		testkit.Kernel("sigmoid,rate=0.3,offset=-0.5"),
		testkit.Kernel("sigmoid,rate=1e9"),
		testkit.Kernel("poly,rate=0.2,offset=-0.5"),
	}
	for _, base := range []string{"gaussian", "l1", "l2", "linear", "poly,degree=2,offset=0.3"} {
		for _, layer := range []string{"exp", "0.2:0.3:0.5"} {
			for depth := range kernel.MaxDepth + 1 {
				k := testkit.Kernel(fmt.Sprintf("%s,layer=%s,depth=%d", base, layer, depth))
				kernels = append(kernels, testkit.Must(k.WithRate(0.15/k.Slope())))
			}
		}
	}
	return kernels
}

// maps returns the sections of all the kernels, every other feature, and the raw distance.
func maps() []gram.Map {
	all := []gram.Map{gram.SquaredDistance}
	for f := gram.GaussianDerivative; f <= gram.Fourier; f++ {
		all = append(all, gram.Map{Feature: f})
	}
	for _, k := range Kernels() {
		all = append(all, gram.Map{Kernel: k})
	}
	return all
}

func describe(m gram.Map) string {
	switch {
	case m.Raw:
		return "squared distance"
	case m.Feature == gram.Section:
		return m.Kernel.String()
	}
	return m.Feature.String()
}

// A Layout is a way for rows to be shaped and stored.
type Layout struct {
	Name    string
	columns int
	fill    float64
	lattice bool
}

// Layouts has one for each way in which the processor treats rows.
var Layouts = []Layout{
	{Name: "narrow", columns: 5, fill: 1},
	{Name: "wide", columns: 260, fill: 1},
	{Name: "sparse", columns: 90, fill: 0.07},
	{Name: "half-filled", columns: 12, fill: 0.5},
	{Name: "lattice", columns: 67, lattice: true},
}

// Rows returns n random rows of length about 1, of which the last repeats the first.
func (l Layout) Rows(rng *rand.Rand, n int) *rows.Matrix {
	withRepeat := append(seq.Range(0, n-1), 0)
	if !l.lattice {
		return testkit.Matrix(rng, n, l.columns, l.fill).Select(withRepeat)
	}
	values := slices.Concat(testkit.Rows(testkit.Pixels(rng, n, l.columns))...)
	floats.Scale(0.25, values)
	return rows.Dense(n, l.columns, values).Select(withRepeat)
}

// points returns rows for one side of a map, with offsets if it takes them.
func (l Layout) points(rng *rand.Rand, m gram.Map, n int) gram.Points {
	p := gram.Points{X: l.Rows(rng, n)}
	if m.Feature != gram.Section {
		p.Offsets = normal(rng, n)
	}
	return p
}

func normal(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

// define returns the matrix of a map's values, by point and then by atom, from its definition.
func define(m gram.Map, at, atoms gram.Points) [][]float64 {
	offset := func(p gram.Points, i int) float64 {
		if p.Offsets == nil {
			return 0
		}
		return p.Offsets[i]
	}
	k := make([][]float64, at.Len())
	dense := testkit.Rows(atoms.X)
	for i, x := range testkit.Rows(at.X) {
		for j, atom := range dense {
			k[i] = append(k[i], value(m, x, atom, offset(at, i)+offset(atoms, j)))
		}
	}
	return k
}

func value(m gram.Map, x, atom []float64, offset float64) float64 {
	if m.Raw {
		return math.Pow(floats.Distance(x, atom, 2), 2)
	}
	switch z := floats.Dot(x, atom) + offset; m.Feature {
	case gram.GaussianDerivative:
		return -z * math.Exp(-z*z/2)
	case gram.ReLU:
		return max(z, 0)
	case gram.Tanh:
		return math.Tanh(z)
	case gram.Sigmoid:
		return 1 / (1 + math.Exp(-z))
	case gram.Fourier:
		return math.Cos(z)
	default:
		return m.Kernel.Eval(x, atom)
	}
}

// times returns the product k v.
func times(k [][]float64, v []float64) []float64 {
	product := make([]float64, len(k))
	for i, row := range k {
		product[i] = floats.Dot(row, v)
	}
	return product
}

// largest returns the largest size of a value.
func largest(k [][]float64) float64 { return floats.Norm(slices.Concat(k...), math.Inf(1)) }

// sizeOf returns what the errors in k are relative to.
func sizeOf(k [][]float64) float64 { return max(1, largest(k)) }

// near ends the test unless each value is within the tolerance of the wanted one.
func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		within := math.Abs(got[i]-want[i]) <= tolerance // false for NaN
		if !within {
			t.Fatalf("%s: value %d is %v, want %v within %.2g", what, i, got[i], want[i], tolerance)
		}
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ended returns a context that is cancelled.
func ended(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func wantCancelled(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, context.Canceled) {
		t.Errorf("%s: after its context has ended, the error is %v", what, err)
	}
}
