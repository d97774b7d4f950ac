package coreset

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// A columnCache gives the columns of a kernel matrix, and keeps as many as it has room for.
type columnCache struct {
	x       *data.Matrix
	matrix  gram.Operator
	size    int
	room    int // in numbers
	kept    map[int][]float64
	scratch []float64
}

func newColumnCache(host gram.Host, k kernel.Kernel, x *data.Matrix, room int) *columnCache {
	points := gram.Points{X: x}
	return &columnCache{
		x:      x,
		matrix: host.Operator(gram.Map{Kernel: k}, points),
		size:   points.Len(),
		room:   room,
		kept:   map[int][]float64{},
	}
}

// column returns column i, which lasts at least until the next call. Once ctx has
// ended its values are wrong, so the caller must then drop its result.
func (c *columnCache) column(ctx context.Context, i int) []float64 {
	if column, ok := c.kept[i]; ok {
		return column
	}
	if c.scratch == nil {
		c.scratch = make([]float64, simd.Pad(c.size))
	}
	_ = c.matrix.Row(ctx, c.scratch, c.x.Row(i)) // fails only if ctx has ended
	column := c.scratch[:c.size]
	if (len(c.kept)+1)*c.size <= c.room {
		c.kept[i] = column
		c.scratch = nil
	}
	return column
}

// forget gives the memory of column i to the next new column.
func (c *columnCache) forget(i int) {
	if column, ok := c.kept[i]; ok {
		c.scratch = column[:cap(column)]
		delete(c.kept, i)
	}
}
