package gram

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/rows"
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
func mapped(x *rows.Matrix, f func(column int, v float64) float64) *rows.Matrix {
	n, columns := x.Dims()
	values := slices.Concat(testkit.Rows(x)...)
	for at, v := range values {
		values[at] = f(at%columns, v)
	}
	return rows.Dense(n, columns, values)
}

func TestLatticeMatchesTheKernel(t *testing.T) {
	isa := pairedISA(t)
	rng := testkit.Rand(8)
	pixels := func(columns int) *rows.Matrix { return testkit.Pixels(rng, 45, columns) }
	inFloat32 := func(_ int, v float64) float64 { return float64(float32(v)) }
	indicator := func(_ int, v float64) float64 { return math.Round(v) }
	farCount := func(column int, v float64) float64 { return 1e9 + float64(column)/8 + math.Round(255*v) }
	for spec, x := range map[string]*rows.Matrix{
		"gaussian,rate=0.02":          pixels(301),
		"gaussian,rate=0.01":          pixels(785),
		"gaussian,rate=0.002,depth=3": mapped(pixels(64), inFloat32),
		"gaussian,rate=0.03,depth=1":  mapped(pixels(65), indicator),
		"gaussian,rate=1e-6":          mapped(pixels(80), farCount),
	} {
		k := testkit.Kernel(spec)
		g := measure(isa, k, x)
		if g.onLattice() == nil {
			t.Fatalf("%s: no lattice", spec)
		}
		checkGram(t, g.onLattice(), k, x, g.rounding())
	}
}

func TestRowsOffTheLattice(t *testing.T) {
	const n, columns = 1100, 64 // more rows than are sampled
	isa := pairedISA(t)
	k := testkit.Kernel("gaussian,rate=0.001")
	x := testkit.Pixels(testkit.Rand(9), n, columns)
	a := measure(isa, k, x).onLattice()
	if a == nil || !a.lattice.holds(rows.Row{Values: slices.Repeat([]float64{-2}, columns)}) {
		t.Fatal("a row on the lattice is refused")
	}
	for _, v := range []float64{0.5, 1 + 1e-5, 9, 65536.0 / 255, -1e300} {
		values := slices.Concat(testkit.Rows(x)...)
		values[2*columns-1] = v
		y := rows.Dense(n, columns, values)
		if a.lattice.holds(y.Row(1)) || measure(isa, k, y).onLattice() != nil {
			t.Errorf("%v passes for a pixel", v)
		}
	}
	if a.lattice.holds(rows.Row{Values: make([]float64, columns+1)}) {
		t.Error("a wider row is taken")
	}
	if !a.lattice.holds(rows.Row{Index: []int32{1}, Values: []float64{1}}) {
		t.Error("a sparse row is refused")
	}
}

func TestWideRowsAreSnappedInRuns(t *testing.T) {
	const columns = 600
	l := &lattice{origin: make([]float64, columns), step: 0.5}
	l.origin[300] = 1
	want := make([]int16, columns)
	want[300] = -2
	want[3], want[520] = 4, -6
	sparse := rows.Row{Index: []int32{3, 520}, Values: []float64{2, -3}}
	short := rows.Row{Values: make([]float64, 521)}
	short.Values[3], short.Values[520] = 2, -3
	for _, row := range []rows.Row{sparse, short} {
		got := slices.Repeat([]int16{9}, columns)
		if squares, on := l.snap(got, row); !on || squares != 56 || !slices.Equal(got, want) {
			t.Errorf("got %v, with the squares %v; on is %v", got, squares, on)
		}
	}
}

func TestPixelsAreTrainedAndEvaluatedOnTheirLattice(t *testing.T) {
	isa := pairedISA(t)
	k := testkit.Kernel("gaussian,rate=0.02")
	x := testkit.Pixels(testkit.Rand(10), 40, 67)
	source := NewPlan(isa, Training{Kernel: k, X: x}).Source(Resources{})
	defer source.Close()
	if source.(*cachedSource).single.arithmetic.lattice == nil {
		t.Error("the source does not use the lattice")
	}
	outputs := []Output{{Atoms: []int32{0}, Weights: []float64{1}}}
	e := Host{ISA: isa}.Evaluator(Expansion{Map: Map{Kernel: k}, Atoms: Points{X: x}, Outputs: outputs})
	if _, ok := e.(*latticeEvaluator); !ok {
		t.Errorf("the evaluator is a %T", e)
	}
}
