package gram

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A tile is one thread's panel of points, and the values of a few atoms against it.
type tile struct {
	panel  panel[float64]
	block  []float64
	lines  [][]float64 // the block, by atom
	square []float64   // several blocks, laid out for a matrix product
}

// panelSize leaves work for every thread even if the points are few.
func (o *hostOperator) panelSize(points int) int {
	const fewestPanels = 16
	return min(o.arithmetic.panelRows(), simd.Pad(1+points/fewestPanels))
}

// eachTile calls visit with a tile that holds the points from up to to, size at a time.
func (o *hostOperator) eachTile(ctx context.Context, at Points, size int, visit func(t *tile, from, to int)) error {
	cut := chunks{total: at.Len(), size: size}
	err := o.pool.For(ctx, cut.count(), func(chunk int) {
		t := o.tiles.Get()
		defer o.tiles.Put(t)
		from, to := cut.bounds(chunk)
		o.arithmetic.packRange(&t.panel, at, from, to)
		visit(t, from, to)
	})
	if err != nil {
		return err
	}
	return ctx.Err() // a tile may have been cut short
}

// eachBlock fills the tile with the atoms from up to to, a batch at a time, and
// calls visit with the first atom of each batch.
func (o *hostOperator) eachBlock(ctx context.Context, t *tile, from, to int, visit func(first int)) {
	lanes := t.panel.lanes()
	batch := o.arithmetic.batch()
	for first := from; first < to && ctx.Err() == nil; first += batch {
		n := min(batch, to-first)
		t.block = resize(t.block, n*lanes)
		o.arithmetic.block(t.block, &t.panel, o.queries(), first, first+n)
		t.lines = t.lines[:0]
		for j := range n {
			t.lines = append(t.lines, t.block[j*lanes:][:lanes])
		}
		visit(first)
	}
}

// squaring is the polynomial x^2.
var squaring = []float64{0, 0, 1}

func (o *hostOperator) Multiply(ctx context.Context, p Product) ([][]float64, error) {
	results := len(p.Vectors)
	if len(p.Squares) > 0 {
		results++
	}
	sums := zeros(results, simd.Pad(p.At.Len()))
	err := o.eachTile(ctx, p.At, o.panelSize(p.At.Len()), func(t *tile, from, to int) {
		end := from + t.panel.lanes()
		o.eachBlock(ctx, t, 0, o.atoms.Len(), func(first int) {
			for v, vector := range p.Vectors {
				o.arithmetic.accumulate(sums[v][from:end], t.lines, vector[first:])
			}
			if len(p.Squares) > 0 {
				o.isa.Double.Polynomial(t.block, squaring)
				o.arithmetic.accumulate(sums[results-1][from:end], t.lines, p.Squares[first:])
			}
		})
		for _, sum := range sums {
			clear(sum[to:end])
		}
		if p.Count != nil {
			p.Count((to - from) * o.atoms.Len())
		}
	})
	return sums, err
}
