package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// everyPath runs a test on each instruction set, at each precision.
func everyPath(t *testing.T, single func(*testing.T, *Ops[float32]), double func(*testing.T, *Ops[float64])) {
	t.Helper()
	for _, isa := range Available() {
		t.Run(isa.Name+"/float32", func(t *testing.T) { single(t, isa.Single) })
		t.Run(isa.Name+"/float64", func(t *testing.T) { double(t, isa.Double) })
	}
}

// roundoff is T's unit roundoff.
func roundoff[T Float]() float64 {
	if tiny := 0x1p-30; float64(T(1+tiny)) == 1 {
		return 0x1p-24
	}
	return 0x1p-53
}

// guarded returns n numbers in [lo, hi), between NaN zones that must survive the test.
func guarded[T Float](t *testing.T, rng *rand.Rand, n int, lo, hi float64) []T {
	t.Helper()
	const zone = Strip + 1 // odd, so that vectors are not aligned
	all := slices.Repeat([]T{T(math.NaN())}, n+2*zone)
	x := all[zone : zone+n : zone+n]
	for i := range x {
		x[i] = T(lo + (hi-lo)*rng.Float64())
	}
	t.Cleanup(func() {
		for _, v := range slices.Concat(all[:zone], all[zone+n:]) {
			if !math.IsNaN(float64(v)) {
				t.Fatalf("a write landed outside a vector of %d", n)
			}
		}
	})
	return x
}

func near[T Float](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if float64(got) != want && !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v within %.2g", what, got, want, tolerance)
	}
}

func TestPairwise(t *testing.T) { everyPath(t, testPairwise[float32], testPairwise[float64]) }

func testPairwise[T Float](t *testing.T, o *Ops[T]) {
	rng := rand.New(rand.NewPCG(1, 1))
	terms := map[Metric]func(x, y float64) float64{
		Dot:      func(x, y float64) float64 { return x * y },
		Squared:  func(x, y float64) float64 { return (x - y) * (x - y) },
		Absolute: func(x, y float64) float64 { return math.Abs(x - y) },
	}
	for m, term := range terms {
		for c, columns := range []int{0, 1, 2, 3, 7, 18, 127, 128, 129, 300} {
			for _, sources := range []int{1, 5, 6, 7, 12, 25} {
				lanes := Strip * (1 + c%3)
				panel, panelTerms := guarded[T](t, rng, lanes*columns, -1, 1), guarded[T](t, rng, lanes, -1, 1)
				src, srcTerms := guarded[T](t, rng, sources*columns, -1, 1), guarded[T](t, rng, sources, -1, 1)
				dst := guarded[T](t, rng, lanes*sources, 0, 1)
				o.Pairwise(dst, m, panel, panelTerms, src, srcTerms, columns)
				for at, got := range dst {
					j, i := at/lanes, at%lanes
					want, size := float64(panelTerms[i])+float64(srcTerms[j]), 2.0
					for k := range columns {
						v := term(float64(panel[PanelIndex(i, columns)+k*Strip]), float64(src[j*columns+k]))
						want, size = want+v, size+math.Abs(v)
					}
					near(t, "metric", got, want, 32*size*roundoff[T]())
				}
				if once := slices.Clone(dst); m == Dot {
					o.AddProduct(dst, panel, src, lanes, columns)
					for at, got := range dst {
						want := 2*float64(once[at]) - float64(panelTerms[at%lanes]) - float64(srcTerms[at/lanes])
						near(t, "added product", got, want, 8*float64(2+columns)*roundoff[T]())
					}
				}
			}
		}
	}
}

func TestPairwiseIsSymmetricToTheBit(t *testing.T) {
	everyPath(t, testSymmetry[float32], testSymmetry[float64])
}

func testSymmetry[T Float](t *testing.T, o *Ops[T]) {
	const n, columns = 2 * Strip, 150 // 64 rows use both the grouped and the single routine
	rng := rand.New(rand.NewPCG(2, 2))
	rows, terms := guarded[T](t, rng, n*columns, -1, 1), guarded[T](t, rng, n, -1, 1)
	panel, dst := make([]T, n*columns), make([]T, n*n)
	for at, v := range rows {
		panel[PanelIndex(at/columns, columns)+at%columns*Strip] = v
	}
	for _, m := range []Metric{Dot, Squared, Absolute} {
		o.Pairwise(dst, m, panel, terms, rows, terms, columns)
		for at, v := range dst {
			if mirror := dst[at%n*n+at/n]; v != mirror {
				t.Fatalf("metric %d: entry (%d, %d) is %v, its mirror %v", m, at/n, at%n, v, mirror)
			}
		}
	}
}

func TestMaps(t *testing.T) { everyPath(t, testMaps[float32], testMaps[float64]) }

func testMaps[T Float](t *testing.T, o *Ops[T]) {
	rng := rand.New(rand.NewPCG(3, 3))
	exp2m1 := func(x float64) float64 { return math.Expm1(-2 * math.Ln2 * x) }
	for _, c := range []struct {
		name   string
		lo, hi float64
		apply  func([]T)
		want   func(float64) float64
	}{
		{"Exp2", -2, 2, func(x []T) { o.Exp2(x, -2) }, func(x float64) float64 { return math.Exp2(-2 * x) }},
		{"Exp2m1", -2, 2, func(x []T) { o.Exp2m1(x, -2) }, exp2m1},
		{"Exp2m1 near 0", -1e-9, 1e-9, func(x []T) { o.Exp2m1(x, -2) }, exp2m1},
		{"constant", 0, 2, func(x []T) { o.Polynomial(x, []T{7}) }, func(float64) float64 { return 7 }},
		{
			"cubic", 0, 2,
			func(x []T) { o.Polynomial(x, []T{1, 2, 0, 3}) },
			func(x float64) float64 { return 1 + 2*x + 3*x*x*x },
		},
		{"Saturate", -1, 50, func(x []T) { o.Saturate(x, 2) }, func(x float64) float64 { return x / (x + 2) }},
		{"Clamp", -2, 2, func(x []T) { o.Clamp(x, -1, 0.5) }, func(x float64) float64 { return min(max(x, -1), 0.5) }},
		{
			"MultiplyDifference", -2, 2,
			func(x []T) { o.MultiplyDifference(x, slices.Repeat([]T{5}, len(x)), slices.Clone(x)) },
			func(x float64) float64 { return x * (5 - x) },
		},
		{"Sqrt", 0, 50, o.Sqrt, math.Sqrt},
	} {
		for n := 0; n <= 8*Strip; n += Strip {
			x := guarded[T](t, rng, n, c.lo, c.hi)
			before := slices.Clone(x)
			c.apply(x)
			for i, got := range x {
				want := c.want(float64(before[i]))
				near(t, c.name, got, want, 8*math.Abs(want)*roundoff[T]())
			}
		}
	}
}

func TestMapsAtExtremes(t *testing.T) { everyPath(t, testExtremes[float32], testExtremes[float64]) }

func testExtremes[T Float](t *testing.T, o *Ops[T]) {
	inf := T(math.Inf(1))
	at := func(f func([]T, T), x T) T {
		v := slices.Repeat([]T{x}, Strip)
		f(v, 1)
		return v[Strip-1]
	}
	for _, x := range []T{-5000, -inf} {
		near(t, "Exp2 on underflow", at(o.Exp2, x), 0, 0)
		near(t, "Exp2m1 on underflow", at(o.Exp2m1, x), -1, 0)
	}
	for _, x := range []T{5000, inf, T(math.NaN())} {
		if got := at(o.Exp2, x); got < inf {
			t.Errorf("2^%v came out as %v", x, got)
		}
		if got := at(o.Exp2m1, x); (x > 0) != (got >= 0x1p127 && got < inf) {
			t.Errorf("2^%v - 1 came out as %v", x, got)
		}
	}
	if got := at(func(x []T, high T) { o.Clamp(x, 0, high) }, T(math.NaN())); !math.IsNaN(float64(got)) {
		t.Errorf("Clamp turned NaN into %v", got)
	}
	near(t, "Exp2(0)", at(o.Exp2, 0), 1, 0)
	near(t, "Exp2(-100.5)", at(o.Exp2, -100.5), math.Exp2(-100.5), 0x1p-92*roundoff[T]())
	near(t, "Saturate(Inf)", at(o.Saturate, inf), 1, 0)
}

func TestAccumulate(t *testing.T) { everyPath(t, testAccumulate[float32], testAccumulate[float64]) }

func testAccumulate[T Float](t *testing.T, o *Ops[T]) {
	rng := rand.New(rand.NewPCG(4, 4))
	for n := 0; n <= 4*Strip; n += Strip {
		for count := range 5 {
			dst, weights := guarded[float64](t, rng, n, -1, 1), guarded[float64](t, rng, count, -1, 1)
			want, columns := slices.Clone(dst), make([][]T, count)
			for j := range columns {
				columns[j] = guarded[T](t, rng, n, -1, 1)
				for i, v := range columns[j] {
					want[i] += weights[j] * float64(v)
				}
			}
			o.Accumulate(dst, columns, weights)
			for i := range dst {
				near(t, "sum", dst[i], want[i], 1e-15)
			}
		}
	}
}

func TestSelection(t *testing.T) { everyPath(t, testSelection[float32], testSelection[float64]) }

func testSelection[T Float](t *testing.T, o *Ops[T]) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 300 {
		n := Strip * (1 + trial%4)
		up, down := guarded[T](t, rng, n, -1, 1), guarded[T](t, rng, n, -1, 1)
		a := guarded[T](t, rng, n, 0, 0.5)
		b := guarded[T](t, rng, n, 0, 1)
		diagonal := guarded[T](t, rng, n, 1, 2)
		up[rng.IntN(n)], down[rng.IntN(n)] = T(math.Inf(-1)), T(math.Inf(1))
		diagonal[rng.IntN(n)] = -5 // meets the floor
		oldUp, oldDown := slices.Clone(up), slices.Clone(down)

		top, bottom := o.Shift(up, down, a, b, 0.25)
		for i := range up {
			change := 0.25 * (float64(a[i]) - float64(b[i]))
			near(t, "up", up[i], float64(oldUp[i])-change, 4*roundoff[T]())
			near(t, "down", down[i], float64(oldDown[i])-change, 4*roundoff[T]())
		}
		near(t, "top", top, float64(slices.Max(up)), 0)
		near(t, "bottom", bottom, float64(slices.Min(down)), 0)

		gain := guarded[T](t, rng, n, 0, 1)
		best := o.Gains(gain, down, diagonal, a, top, 1, 0.5)
		for i := range gain {
			d := max(float64(top)-float64(down[i]), 0)
			want := d * d / max(1+float64(diagonal[i])-2*float64(a[i]), 0.5)
			near(t, "gain", gain[i], want, 16*want*roundoff[T]())
		}
		near(t, "best gain", best, float64(slices.Max(gain)), 0)

		gain[rng.IntN(n)] = best // a tie goes to the lower index
		for _, value := range []T{best, -1} {
			got, want := o.Find(gain, value), slices.Index(gain, value)
			if got != want {
				t.Fatalf("Find(%v) = %d, want %d", value, got, want)
			}
		}
	}
}

func TestChoose(t *testing.T) {
	available := []ISA{{Name: "avx2"}, {Name: "go"}}
	for name, want := range map[string]string{"": "avx2", "AVX2": "avx2", "go": "go"} {
		if isa, err := choose(name, available); err != nil || isa.Name != want {
			t.Errorf("choose(%q) = %q, %v; want %q", name, isa.Name, err, want)
		}
	}
	if _, err := choose("avx512", available); err == nil || !strings.Contains(err.Error(), "avx2, go") {
		t.Errorf("an instruction set that is not there gave %v", err)
	}
}

// The other tests take whatever is available, so this one fails a run that asked for more.
func TestTheRequestedISAIsAvailable(t *testing.T) {
	if _, err := Current(); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkPairwise reports the float32 product's rate at the shape that training uses.
func BenchmarkPairwise(b *testing.B) {
	const lanes, sources, columns = 256, 96, 784
	panel, src := slices.Repeat([]float32{0.5}, lanes*columns), slices.Repeat([]float32{0.25}, sources*columns)
	dst, terms := make([]float32, lanes*sources), make([]float32, lanes)
	for _, isa := range Available() {
		b.Run(isa.Name, func(b *testing.B) {
			for b.Loop() {
				isa.Single.Pairwise(dst, Dot, panel, terms, src, terms[:sources], columns)
			}
			b.ReportMetric(2*lanes*sources*columns*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

func TestPairedIsExact(t *testing.T) {
	for _, isa := range Available() {
		t.Run(isa.Name, func(t *testing.T) {
			if !isa.Single.Has(Paired) {
				t.Skip("it has no 16-bit product")
			}
			rng := rand.New(rand.NewPCG(9, 9))
			for _, columns := range []int{1, 7, 128, 129, 392} {
				for _, sources := range []int{1, 6, 13, 25} {
					testPaired(t, isa.Single, columns, sources, func() int16 { return int16(rng.IntN(257) - 128) }, 0)
					testPaired(t, isa.Single, columns, sources, func() int16 { return -MaxPaired }, 4*0x1p-24)
				}
			}
		})
	}
}

func testPaired(t *testing.T, o *Ops[float32], columns, sources int, draw func() int16, tolerance float64) {
	t.Helper()
	const lanes = 2 * Strip
	rows := make([][]int16, lanes+sources)
	panel := make([]float32, lanes*columns)
	src := make([]float32, sources*columns)
	terms := make([]float32, len(rows))
	for i := range rows {
		terms[i] = float32(i)
		for k := range columns {
			a, b := draw(), draw()
			rows[i] = append(rows[i], a, b)
			if i < lanes {
				copy(Integers(panel[PanelIndex(i, columns)+k*Strip:]), []int16{a, b})
			} else {
				copy(Integers(src[(i-lanes)*columns+k:]), []int16{a, b})
			}
		}
	}
	dst := make([]float32, lanes*sources)
	o.Pairwise(dst, Paired, panel, terms[:lanes], src, terms[lanes:], columns)
	for at, got := range dst {
		i, j := at%lanes, lanes+at/lanes
		want := float64(i + j)
		for k, v := range rows[i] {
			want -= 2 * float64(v) * float64(rows[j][k])
		}
		near(t, "paired metric", got, want, tolerance*math.Abs(want))
	}
}

func TestStream(t *testing.T) { everyPath(t, testStream[float32], testStream[float64]) }

func testStream[T Float](t *testing.T, o *Ops[T]) {
	const line = 64
	for n := 0; n <= 3*Strip; n += Strip {
		src, dst := guarded[T](t, rand.New(rand.NewPCG(10, 10)), n, 1, 2), make([]T, n+2*line)
		first := 1
		for uintptr(unsafe.Pointer(&dst[first]))%line != 0 {
			first++
		}
		o.Stream(dst[first:first+n], src)
		o.Fence()
		if !slices.Equal(dst[first:first+n], src) || dst[first-1] != 0 || dst[first+n] != 0 {
			t.Fatalf("streaming %v leaves %v", src, dst)
		}
	}
}
