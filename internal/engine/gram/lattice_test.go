package gram

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

func pairedISA(t *testing.T) simd.ISA {
	t.Helper()
	for _, isa := range simd.Available() {
		if isa.Single.Has(simd.Paired) {
			return isa
		}
	}
	t.Skip("this processor has no 16-bit product")
	return simd.ISA{}
}

// mapped returns x with a function of the column and the value in place of each value.
func mapped(x *data.Matrix, f func(column int, v float64) float64) *data.Matrix {
	rows, columns := x.Dims()
	values := slices.Concat(testkit.Rows(x)...)
	for at, v := range values {
		values[at] = f(at%columns, v)
	}
	return testkit.Must(data.NewDense(rows, columns, values))
}

func TestLatticeMatchesTheKernel(t *testing.T) {
	isa, rng := pairedISA(t), testkit.Rand(8)
	for name, c := range map[string]struct {
		columns int
		spec    string
		value   func(column int, pixel float64) float64
	}{
		"pixels":     {301, "gaussian,rate=0.02", func(_ int, v float64) float64 { return v }},
		"float32":    {64, "gaussian,rate=0.002,depth=3", func(_ int, v float64) float64 { return float64(float32(v)) }},
		"indicators": {65, "gaussian,rate=0.03,depth=1", func(_ int, v float64) float64 { return math.Round(v) }},
		"far counts": {80, "gaussian,rate=1e-6", func(j int, v float64) float64 { return 1e9 + float64(j)/8 + math.Round(255*v) }},
	} {
		x, k := mapped(testkit.Pixels(rng, 45, c.columns), c.value), testkit.Kernel(c.spec)
		g := Measure(isa, k, x)
		if _, rounding := g.Single(); g.Lattice() == nil {
			t.Errorf("%s: no lattice", name)
		} else {
			checkBlock(t, name, block(g.Lattice(), x, x), testkit.Gram(k, x), 1, rounding)
		}
	}
}

func TestRowsOffTheLattice(t *testing.T) {
	const rows, columns = 1100, 64 // more rows than are sampled
	isa, k, x := pairedISA(t), testkit.Kernel("gaussian,rate=0.001"), testkit.Pixels(testkit.Rand(9), rows, columns)
	s := Measure(isa, k, x).Lattice()
	if s == nil || !s.Holds(data.Row{Values: slices.Repeat([]float64{-2}, columns)}) {
		t.Fatal("a row on the lattice is refused")
	}
	for _, v := range []float64{0.5, 1 + 1e-5, 9, 65536.0 / 255, -1e300} {
		values := slices.Concat(testkit.Rows(x)...)
		values[2*columns-1] = v
		y := testkit.Must(data.NewDense(rows, columns, values))
		if s.Holds(y.Row(1)) || Measure(isa, k, y).Lattice() != nil {
			t.Errorf("%v passes for a pixel", v)
		}
	}
	if s.Holds(data.Row{Values: make([]float64, columns+1)}) || !s.Holds(data.Row{Index: []int32{1}, Values: []float64{1}}) {
		t.Error("a wider row is taken, or a sparse one refused")
	}
}
