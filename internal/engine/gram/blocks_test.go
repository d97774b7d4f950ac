package gram

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// BenchmarkBlocks fills a whole Gaussian Gram matrix of wide rows in float32,
// packing included. bench/blocks.py sets it beside a matrix product.
func BenchmarkBlocks(b *testing.B) {
	for _, n := range []int{256, 4096} {
		b.Run(strconv.Itoa(n), func(b *testing.B) { benchmarkBlocks(b, n) })
	}
}

func benchmarkBlocks(b *testing.B, n int) {
	const columns = 784
	x := testkit.Matrix(testkit.Rand(1), n, columns, 1)
	s, rounding := Measure(testkit.Must(simd.Current()), testkit.Kernel("gaussian,rate=1"), x).Single()
	var (
		panel  Panel[float32]
		src    Sources[float32]
		panels = slices.Collect(slices.Chunk(seq.Range(0, n), s.PanelRows()))
		values = make([]float32, n*simd.Pad(n)) // each panel's blocks in turn
	)
	fill := func() {
		s.Reset(&src, n)
		for j := range n {
			s.Add(&src, x.Row(j))
		}
		for _, rows := range panels {
			s.Pack(&panel, x, rows)
			for from := 0; from < n; from += s.Batch() {
				s.Block(values[rows[0]*n+from*panel.Lanes():], &panel, &src, from, min(from+s.Batch(), n))
			}
		}
	}
	fill() // touches the memory
	for b.Loop() {
		fill()
	}
	b.ReportMetric(2*columns*float64(n)*float64(n)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")

	for _, rows := range panels {
		for j := range n {
			lane := j % len(rows)
			got := values[rows[0]*n+j*simd.Pad(len(rows))+lane]
			if want := math.Exp(-Distance(x.Row(rows[lane]), x.Row(j), false)); !(math.Abs(float64(got)-want) <= rounding) {
				b.Fatalf("rows %d and %d: got %g, want %g", rows[lane], j, got, want)
			}
		}
	}
}
