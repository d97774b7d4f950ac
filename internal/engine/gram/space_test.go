package gram

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
)

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// block returns the kernel's values for each row of y against each row of x.
func block[T simd.Float](s *Space[T], x, y *data.Matrix) [][]float64 {
	n, _ := x.Dims()
	m, _ := y.Dims()
	var panel Panel[T]
	var src Sources[T]
	s.Pack(&panel, x, upTo(n))
	for j := range m {
		s.Add(&src, y.Row(j))
	}
	dst := make([]T, m*panel.Lanes())
	s.Block(dst, &panel, &src, 0, m)
	values := make([][]float64, m)
	for j := range values {
		for _, v := range dst[j*panel.Lanes():][:n] {
			values[j] = append(values[j], float64(v))
		}
	}
	return values
}

func everyKernel() []kernel.Kernel {
	kernels := []kernel.Kernel{testkit.Kernel("sigmoid,rate=0.3,offset=-0.5"), testkit.Kernel("sigmoid,rate=1e9"), testkit.Kernel("poly,rate=0.2,offset=-0.5")}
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

// TestContract runs on every kernel, storage, instruction set and precision.
func TestContract(t *testing.T) {
	rng := testkit.Rand(1)
	layouts := map[string]*data.Matrix{"narrow": testkit.Matrix(rng, 45, 5, 1), "wide": testkit.Matrix(rng, 33, 140, 1), "sparse": testkit.Matrix(rng, 45, 90, 0.1), "half-filled": testkit.Matrix(rng, 20, 12, 0.5)}
	for layout, x := range layouts {
		n, _ := x.Dims()
		x = x.Select(append(upTo(n), 0)) // with a duplicate
		for _, k := range everyKernel() {
			want := testkit.Gram(k, x)
			checkDefinition(t, k, want)
			for _, isa := range simd.Available() {
				g, name := Measure(isa, k, x), fmt.Sprintf("%v, %s rows, %s", k, layout, isa.Name)
				largest, _ := g.Largest()
				checkBlock(t, name+", float64", block(g.Double(), x, x), want, largest, 1e-13*max(largest, 1))
				if single, rounding := g.Single(); single != nil {
					checkBlock(t, name+", float32", block(single, x, x), want, largest, rounding)
				} else if k.Base() == kernel.Gaussian {
					t.Errorf("%s: float32 was refused", name)
				}
			}
		}
	}
}

func checkDefinition(t *testing.T, k kernel.Kernel, gram [][]float64) {
	t.Helper()
	if k.Base().ShiftInvariant() {
		testkit.Near(t, k.String()+": diagonal", gram[3][3], 1, 1e-15)
	}
	if k.Base() == kernel.Sigmoid || k.Offset() < 0 {
		return
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(len(gram), slices.Concat(gram...)), false) {
		t.Fatalf("%v: no eigenvalues", k)
	}
	if values := eigen.Values(nil); values[0] < -1e-13*values[len(values)-1] {
		t.Errorf("%v: the smallest eigenvalue is %v", k, values[0])
	}
}

func checkBlock(t *testing.T, name string, got, want [][]float64, largest, tolerance float64) {
	t.Helper()
	for i := range want {
		for j := range want {
			if !(math.Abs(got[i][j]-want[i][j]) <= tolerance) || got[i][j] != got[j][i] || math.Abs(want[i][j]) > largest*(1+1e-12) {
				t.Fatalf("%s: (%d, %d) is %v and its mirror %v; want %v within %.2g, and at most %v", name, i, j, got[i][j], got[j][i], want[i][j], tolerance, largest)
			}
		}
	}
}

func TestFastPassesMatchTheKernel(t *testing.T) {
	z := []float32{float32(math.Inf(1))}
	for len(z) < 4096 {
		z = append(z, float32(math.Expm1(float64(len(z)-1)/500)))
	}
	for _, isa := range simd.Available() {
		for depth := range kernel.MaxDepth + 1 {
			k, got := testkit.Kernel(fmt.Sprintf("l1,rate=1,depth=%d", depth)), slices.Clone(z)
			fastPasses(isa.Single, k).apply(got)
			for i := range z {
				testkit.Near(t, fmt.Sprintf("%s: %v at %v", isa.Name, k, z[i]), float64(got[i]), k.At(float64(z[i])/k.Slope()), 5e-7)
			}
		}
	}
}

// Rows far from the origin lose their differences to cancellation, unless they
// are centred or their distances are repaired.
func TestRowsFarFromTheOrigin(t *testing.T) {
	values := []float64{1e8 + 0.1, 1, 1e8 + 0.9, 2}
	for _, x := range []*data.Matrix{
		testkit.Must(data.NewDense(2, 2, values)),
		testkit.Must(data.NewSparse(100, []int{0, 2, 4}, []int32{3, 50, 3, 60}, values)),
	} {
		for _, spec := range []string{"gaussian,rate=1", "l1,rate=1", "l2,rate=1"} {
			k := testkit.Kernel(spec)
			g, want := Measure(simd.Available()[0], k, x), testkit.Gram(k, x)
			checkBlock(t, spec, block(g.Double(), x, x), want, 1, 1e-15)
			if single, rounding := g.Single(); single != nil {
				checkBlock(t, spec, block(single, x, x), want, 1, rounding)
			}
		}
	}
}

func TestAFilledColumnOfSparseRowsIsCentred(t *testing.T) {
	var values []float64
	var index []int32
	start := []int{0}
	for i := range 50 {
		index, values = append(index, int32(i%7), 20, int32(30+i)), append(values, 1, float64(2000+i%3), 0.5)
		start = append(start, len(values))
	}
	x, k := testkit.Must(data.NewSparse(100, start, index, values)), testkit.Kernel("gaussian,rate=0.3")
	single, rounding := Measure(simd.Available()[0], k, x).Single()
	if single == nil {
		t.Fatal("a column of years rules out float32")
	}
	checkBlock(t, "years", block(single, x, x), testkit.Gram(k, x), 1, rounding)
}

func TestOtherRowsThanThoseMeasured(t *testing.T) {
	rng := testkit.Rand(2)
	others := []*data.Matrix{
		testkit.Matrix(rng, 7, 50, 1), testkit.Matrix(rng, 7, 30, 1), testkit.Matrix(rng, 7, 80, 0.1),
		testkit.Must(data.NewDense(1, 40, slices.Repeat([]float64{1e200}, 40))),
	}
	for _, x := range []*data.Matrix{testkit.Matrix(rng, 9, 40, 1), testkit.Matrix(rng, 9, 40, 0.1)} {
		for _, spec := range []string{"gaussian,rate=0.01,depth=3", "l1,rate=0.2"} {
			k := testkit.Kernel(spec)
			g := Measure(simd.Available()[0], k, x)
			single, _ := g.Single()
			for _, y := range others {
				asSources, inLanes, exact := block(single, x, y), block(single, y, x), block(g.Double(), x, y)
				for j, b := range testkit.Rows(y) {
					for i, a := range testkit.Rows(x) {
						testkit.Near(t, spec+", float64", exact[j][i], k.Eval(a, b), 1e-14)
						testkit.Near(t, spec+", float32", asSources[j][i], k.Eval(a, b), 1e-6)
						testkit.Near(t, spec+", roles exchanged", inLanes[i][j], asSources[j][i], 0)
					}
				}
			}
		}
	}
}

// With far more columns than entries, several columns share each bucket.
func TestSparseColumnsThatShareBuckets(t *testing.T) {
	const rows, entries, inUse = 60, 25, 400
	rng := testkit.Rand(7)
	columns := []int32{0, math.MaxInt32 - 1}
	for len(columns) < inUse {
		columns = append(columns, rng.Int32N(math.MaxInt32-2)+1)
	}
	slices.Sort(columns)
	start, index, values := []int{0}, []int32{}, []float64{}
	for range rows {
		for _, at := range slices.Sorted(slices.Values(rng.Perm(inUse)[:entries])) {
			index, values = append(index, columns[at]), append(values, rng.NormFloat64())
		}
		start = append(start, len(index))
	}
	x := testkit.Must(data.NewSparse(math.MaxInt32, start, index, values))
	for _, spec := range []string{"gaussian,rate=0.02", "l1,rate=0.02"} {
		k := testkit.Kernel(spec)
		for j, row := range block(Measure(simd.Available()[0], k, x).Double(), x, x) {
			for i, got := range row {
				testkit.Near(t, spec, got, k.At(Distance(x.Row(i), x.Row(j), k.Base() == kernel.L1)), 1e-14)
			}
		}
	}
}

// BenchmarkDepth times one kernel value at 18 columns: the distance and the map.
func BenchmarkDepth(b *testing.B) {
	x := testkit.Matrix(testkit.Rand(1), 256, 18, 1)
	for depth := range kernel.MaxDepth + 1 {
		k := testkit.Kernel(fmt.Sprintf("gaussian,depth=%d", depth))
		s, _ := Measure(testkit.Must(simd.Current()), testkit.Must(k.WithRate(0.5/k.Slope())), x).Single()
		var panel Panel[float32]
		var src Sources[float32]
		s.Pack(&panel, x, upTo(256))
		for j := range s.Batch() {
			s.Add(&src, x.Row(j))
		}
		dst := make([]float32, s.Batch()*panel.Lanes())
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			for b.Loop() {
				s.Block(dst, &panel, &src, 0, s.Batch())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(dst)), "ns/value")
		})
	}
}
