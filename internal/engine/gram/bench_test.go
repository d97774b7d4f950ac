package gram

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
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
	g := measured(testkit.Kernel("gaussian,rate=1"), x)
	a := g.single()
	var (
		p       panel[float32]
		q       queries[float32]
		panels  = chunks{total: n, size: a.panelRows()}
		batches = chunks{total: n, size: a.batch()}
		values  = make([]float32, n*simd.Pad(n)) // each panel's blocks in turn
	)
	fill := func() {
		a.loadRange(&q, Points{X: x}, 0, n)
		for chunk := range panels.count() {
			left, right := panels.bounds(chunk)
			a.packRange(&p, Points{X: x}, left, right)
			for batch := range batches.count() {
				from, to := batches.bounds(batch)
				a.block(values[left*n+from*p.lanes():], &p, &q, from, to)
			}
		}
	}
	fill() // touches the memory
	for b.Loop() {
		fill()
	}
	operations := 2 * columns * float64(n) * float64(n) * float64(b.N)
	b.ReportMetric(operations/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")

	for chunk := range panels.count() {
		left, right := panels.bounds(chunk)
		for j := range n {
			lane := j % (right - left)
			got := values[left*n+j*simd.Pad(right-left)+lane]
			want := math.Exp(-Distance(x.Row(left+lane), x.Row(j), false))
			testkit.Near(b, "a kernel value", float64(got), want, g.rounding())
		}
	}
}

// BenchmarkDepth times one kernel value at 18 columns: the distance and the map.
// bench/run.py reads it.
func BenchmarkDepth(b *testing.B) {
	points := Points{X: testkit.Matrix(testkit.Rand(1), 256, 18, 1)}
	for depth := range kernel.MaxDepth + 1 {
		k := testkit.Kernel(fmt.Sprintf("gaussian,depth=%d", depth))
		a := measured(testkit.Must(k.WithRate(0.5/k.Slope())), points.X).single()
		var p panel[float32]
		a.packRange(&p, points, 0, points.Len())
		q := a.loadAll(par.New(1), points)
		block := make([]float32, a.batch()*p.lanes())
		b.Run(strconv.Itoa(depth), func(b *testing.B) {
			for b.Loop() {
				a.block(block, &p, q, 0, a.batch())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(block)), "ns/value")
		})
	}
}
