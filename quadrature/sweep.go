package quadrature

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// A sweeper sums a real feature over the rows of a matrix, for many atoms at
// once. It streams the rows past panels of atoms, and keeps no value.
type sweeper struct {
	processor
	space   *gram.Space[float64]
	x       *data.Matrix
	rows    int
	sources gram.Sources[float64]
	tiles   par.FreeList[tile]

	// progress, if set, is told of each panel's pairs, from any thread.
	progress func(pairs int)
}

// An atomSet is the centres of sections, or the slopes and offsets of neurons.
type atomSet struct {
	x       *data.Matrix
	offsets []float64
}

// A tile is one thread's panel, and the values of a few rows against it.
type tile struct {
	panel  gram.Panel[float64]
	block  []float64
	lines  [][]float64 // the block, by row
	square []float64   // several blocks, laid out for a matrix product
}

func (p processor) sections(k kernel.Kernel, x *data.Matrix) *sweeper {
	return p.sweeper(gram.Measure(p.isa, k, x).Double(), x)
}

func (p processor) neurons(a gram.Activation, x *data.Matrix) *sweeper {
	return p.sweeper(gram.Neurons(p.isa, a, x), x)
}

func (p processor) sweeper(space *gram.Space[float64], x *data.Matrix) *sweeper {
	s := &sweeper{processor: p, space: space, x: x}
	s.rows, _ = x.Dims()
	space.Reset(&s.sources, s.rows)
	for i := range s.rows {
		space.Add(&s.sources, x.Row(i))
	}
	return s
}

// panelSize leaves work for every thread even if the atoms are few.
func (s *sweeper) panelSize(atoms int) int { return min(s.space.PanelRows(), simd.Pad(1+atoms/16)) }

// eachPanel calls visit with a tile that holds the atoms from up to to, size at a time.
func (s *sweeper) eachPanel(ctx context.Context, atoms atomSet, size int, visit func(t *tile, from, to int)) error {
	n, _ := atoms.x.Dims()
	err := s.threads.For(ctx, (n+size-1)/size, func(p int) {
		t := s.tiles.Get()
		defer s.tiles.Put(t)
		from, to := p*size, min(n, (p+1)*size)
		s.space.Pack(&t.panel, atoms.x, seq.Range(from, to))
		if atoms.offsets != nil {
			t.panel.Shift(atoms.offsets[from:to])
		}
		visit(t, from, to)
	})
	if err != nil {
		return err
	}
	return ctx.Err() // a panel may have been cut short
}

// stream fills the tile with the rows from up to to, a few at a time, and calls
// visit with the first of each few.
func (s *sweeper) stream(ctx context.Context, t *tile, from, to int, visit func(first int)) {
	lanes, batch := t.panel.Lanes(), s.space.Batch()
	for first := from; first < to && ctx.Err() == nil; first += batch {
		n := min(batch, to-first)
		t.block, t.lines = slices.Grow(t.block[:0], n*lanes)[:n*lanes], t.lines[:0]
		s.space.Block(t.block, &t.panel, &s.sources, first, first+n)
		for j := range n {
			t.lines = append(t.lines, t.block[j*lanes:][:lanes])
		}
		visit(first)
	}
	if s.progress != nil {
		s.progress(lanes * (to - from))
	}
}

// sums returns sum_j weights[o][j] f(row j; atom i) at [o][i], with each slice
// padded. Given shares, one more slice follows: sum_j shares[j] f(row j; atom i)^2.
func (s *sweeper) sums(ctx context.Context, atoms atomSet, weights [][]float64, shares []float64) ([][]float64, error) {
	n, _ := atoms.x.Dims()
	sums, squaring := grid[float64](len(weights)+min(len(shares), 1), simd.Pad(n)), []float64{0, 0, 1}
	return sums, s.eachPanel(ctx, atoms, s.panelSize(n), func(t *tile, from, to int) {
		end := from + t.panel.Lanes()
		s.stream(ctx, t, 0, s.rows, func(first int) {
			for o, w := range weights {
				s.space.Accumulate(sums[o][from:end], t.lines, w[first:])
			}
			if shares != nil {
				s.isa.Double.Polynomial(t.block, squaring)
				s.space.Accumulate(sums[len(weights)][from:end], t.lines, shares[first:])
			}
		})
		for _, sum := range sums {
			clear(sum[to:end])
		}
	})
}

// values returns f(row j; atom i) at [i][j], with each slice padded.
func (s *sweeper) values(ctx context.Context, atoms atomSet) ([][]float64, error) {
	n, _ := atoms.x.Dims()
	values := grid[float64](n, simd.Pad(s.rows))
	return values, s.eachPanel(ctx, atoms, s.panelSize(n), func(t *tile, from, to int) {
		s.stream(ctx, t, 0, s.rows, func(first int) {
			for j, line := range t.lines {
				for i, v := range line[:to-from] {
					values[from+i][first+j] = v
				}
			}
		})
	})
}

// denseRows returns finite points of one length as a matrix.
func denseRows(points [][]float64) *data.Matrix {
	x, _ := data.NewDense(len(points), len(points[0]), slices.Concat(points...)) // the points are checked
	return x
}

// neuronsAt returns checked points (a, b) as neurons of a.x - b.
func neuronsAt(points [][]float64) atomSet {
	slopes, offsets := make([][]float64, len(points)), make([]float64, len(points))
	for i, v := range points {
		slopes[i], offsets[i] = v[:len(v)-1], -v[len(v)-1]
	}
	return atomSet{denseRows(slopes), offsets}
}
