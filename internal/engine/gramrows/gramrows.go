// Package gramrows streams a kernel matrix in float64, a few whole rows at a
// time, so that memory grows with its width and not with its size.
package gramrows

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// A Matrix has the kernel's value for row i of Rows and row j of Columns at (i, j).
type Matrix struct {
	// Kernel has its rate set.
	Kernel        kernel.Kernel
	Rows, Columns *data.Matrix
	// Threads is the number of threads. Zero means every core.
	Threads int
}

// blockValues is about the most values that a thread holds.
const blockValues = 1 << 19

type workspace struct {
	sources     gram.Sources[float64]
	tile, block []float64
}

// Each calls visit with the rows from up to to, one after another in block,
// which it may change but not keep. Calls overlap, and start in order of from.
func (m Matrix) Each(ctx context.Context, visit func(from, to int, block []float64)) error {
	isa, err := simd.Current()
	if err != nil {
		return err
	}
	rows, _ := m.Rows.Dims()
	width, _ := m.Columns.Dims()
	pool, space := par.New(m.Threads), gram.Measure(isa, m.Kernel, m.Columns).Double()

	size := space.PanelRows()
	panels := make([]gram.Panel[float64], (width+size-1)/size)
	if err := pool.For(ctx, len(panels), func(p int) {
		members := make([]int, min(size, width-p*size))
		for j := range members {
			members[j] = p*size + j
		}
		space.Pack(&panels[p], m.Columns, members)
	}); err != nil {
		return err
	}

	var free par.FreeList[workspace]
	batch := min(space.Batch(), 1+blockValues/(1+width))
	return pool.For(ctx, (rows+batch-1)/batch, func(b int) {
		w := free.Get()
		defer free.Put(w)
		from, n := b*batch, min(batch, rows-b*batch)
		space.Reset(&w.sources, n)
		for i := range n {
			space.Add(&w.sources, m.Rows.Row(from+i))
		}
		w.block = slices.Grow(w.block[:0], n*width)[:n*width]
		for p := range panels {
			lanes := panels[p].Lanes()
			w.tile = slices.Grow(w.tile[:0], n*lanes)[:n*lanes]
			space.Block(w.tile, &panels[p], &w.sources, 0, n)
			for i := range n {
				copy(w.block[i*width+p*size:(i+1)*width], w.tile[i*lanes:][:lanes])
			}
		}
		visit(from, from+n, w.block)
	})
}
