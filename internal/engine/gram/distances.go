package gram

import (
	"context"
	"math"
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// Distances let the kernels of one base, at any rate and depth, share their
// float32 distances or dot products. Those are taken in units of the longest row,
// and a kernel rescales them. Read from a table or computed anew, they are the same.
type Distances struct {
	unit  Geometry // of radius 1
	order []int    // the rows as they lie in a table
	// A table each for the distances that are expanded and those that are not.
	tables map[bool]*table
}

// A table holds the distance of every pair of rows.
type table struct {
	slab     []byte
	values   []float32
	position []int32 // of each row
}

func (t *table) row(position int32) []float32 {
	return t.values[int(position)*len(t.position):][:len(t.position)]
}

// WorthSharing reports whether computing a distance among the rows costs clearly
// more than reading it.
func WorthSharing(x *rows.Matrix) bool {
	_, columns := x.Dims()
	return columns > 64 || x.Sparse()
}

// NewDistances returns the distances of k's base among the rows x, or nil if they
// overflow or vanish. Tables list the rows in the given order, which should be
// that of the stores' groups. Close releases them.
func NewDistances(isa simd.ISA, k kernel.Kernel, x *rows.Matrix, order []int) *Distances {
	k, _ = k.WithDepth(0) // neither can fail
	k, _ = k.WithRate(1)
	g := Measure(isa, k, x)
	if !(g.radius > 1e-200 && g.radius < 1e200) {
		return nil
	}
	g.scale, g.radius, g.lattice = math.Pow(g.radius, -1/g.power()), 1, nil
	return &Distances{unit: *g, order: order, tables: map[bool]*table{}}
}

// power is that of the coordinates in a length.
func (g *Geometry) power() float64 {
	if g.kernel.Base() == kernel.L1 {
		return 1
	}
	return 2
}

// Measure is the function of that name, for a kernel that is to share d.
func (d *Distances) Measure(k kernel.Kernel) *Geometry {
	g := d.unit
	g.kernel, g.scale = k, coordinateScale(k)
	// Past these ends, float32 could not hold the factor.
	if g.radius = math.Pow(g.scale/d.unit.scale, g.power()); g.radius > 1e-30 && g.radius < 1e30 {
		g.shared = d
	}
	return &g
}

// Bytes returns the memory that the tables take.
func (d *Distances) Bytes() int64 { return int64(len(d.tables)) * d.tableBytes() }

func (d *Distances) tableBytes() int64 { return 4 * int64(len(d.order)) * int64(len(d.order)) }

// Fill makes the table that k reads, unless Bytes would then pass the limit. No
// other goroutine may use d meanwhile.
func (d *Distances) Fill(ctx context.Context, k kernel.Kernel, pool *par.Pool, limit int64) error {
	g := d.Measure(k)
	space, _ := g.Single()
	if space == nil || g.shared == nil || space.table != nil || d.Bytes()+d.tableBytes() > min(limit, math.MaxInt) {
		return nil
	}
	n := len(d.order)
	t := &table{slab: newSlab(int(d.tableBytes())), position: make([]int32, n)}
	if t.slab == nil {
		return nil
	}
	t.values = unsafe.Slice((*float32)(unsafe.Pointer(&t.slab[0])), n*n)
	for at, row := range d.order {
		t.position[row] = int32(at)
	}
	space.passes = new(passes[float32])
	if err := d.compute(ctx, t, space, pool); err != nil {
		freeSlab(t.slab)
		return err
	}
	d.tables[space.expanded] = t
	return nil
}

// compute fills one triangle of t, and mirrors it.
func (d *Distances) compute(ctx context.Context, t *table, space *Space[float32], pool *par.Pool) error {
	var (
		buffers      par.FreeList[scratch[float32]]
		sources      Sources[float32]
		n            = len(d.order)
		width, batch = space.PanelRows(), space.Batch()
		band         = max(width, (1<<22)/(space.columns+1)/width*width) // rows that share each packing of a panel
	)
	for first := 0; first < n; first += band {
		end := min(first+band, n)
		space.Reset(&sources, end-first)
		for _, row := range d.order[first:end] {
			space.Add(&sources, d.unit.x.Row(row))
		}
		err := pool.For(ctx, (end+width-1)/width, func(chunk int) {
			w, from, to := buffers.Get(), chunk*width, min((chunk+1)*width, end)
			defer buffers.Put(w)
			space.Pack(&w.panel, d.unit.x, d.order[from:to])
			lanes := w.panel.Lanes()
			w.block = resize(w.block, batch*lanes)
			for top := max(first, from); top < end && ctx.Err() == nil; top += batch {
				bottom := min(top+batch, end)
				space.Block(w.block, &w.panel, &sources, top-first, bottom-first)
				for j := range bottom - top {
					copy(t.values[(top+j)*n:][from:to], w.block[j*lanes:])
				}
				for lane := range to - from {
					mirrored := t.values[(from+lane)*n:][top:bottom]
					for j := range mirrored {
						mirrored[j] = w.block[j*lanes+lane]
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Close returns the tables' memory to the system.
func (d *Distances) Close() {
	for _, t := range d.tables {
		freeSlab(t.slab)
	}
	clear(d.tables)
}

// share makes s work in d's units, and read d's table if that is filled. The
// kernel's own distances are larger by the factor.
func (d *Distances) share(s *Space[float32], factor float64) {
	s.scale, s.passes = d.unit.scale, s.passes.after(factor)
	if s.table = d.tables[s.expanded]; s.table != nil {
		s.columns = 0
	}
}

// locate appends the rows' positions in the table.
func (t *table) locate(dst []int32, rows ...int) []int32 {
	for _, row := range rows {
		dst = append(dst, t.position[row])
	}
	return dst
}

// gather copies the distances from each source to the rows, as [Space.Block] lays them out.
func gather[T simd.Float](dst []T, lanes int, t *table, rows, sources []int32) {
	consecutive := true
	for i, at := range rows {
		consecutive = consecutive && at == rows[0]+int32(i)
	}
	block := singles(dst)
	for j, source := range sources {
		out, values := block[j*lanes:][:lanes], t.row(source)
		clear(out[len(rows):])
		if out = out[:len(rows)]; consecutive {
			copy(out, values[rows[0]:])
			continue
		}
		for i, at := range rows {
			out[i] = values[at]
		}
	}
}
