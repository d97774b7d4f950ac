package distil

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/model"
)

const (
	// lanes is the number of rows in a block, which holds one line for each unit.
	lanes = 128
	// slab is the number of blocks that the threads share at a time.
	slab = 16
)

// moments are the weighted means and covariances, over some rows, of the units'
// values followed by the targets. They are all that least squares needs.
type moments struct {
	ops            *simd.Ops[float64]
	units, outputs int
	mean           []float64
	covariance     [][]float64 // rows are padded for the vector routines
}

// moments takes one pass over s. Its memory does not grow with the rows.
func (f *fitter) moments(ctx context.Context, u Units, s Sample) *moments {
	return gather(ctx, f, f.isa.Double, u.double(f.isa), u, s)
}

// roughMoments is moments in float32, twice as fast, unless that is too coarse for the units' values.
func (f *fitter) roughMoments(ctx context.Context, u Units, s Sample) *moments {
	if u.Feature == model.Section {
		if space, _ := gram.Measure(f.isa, u.Kernel, u.Atoms).Single(); space != nil {
			return gather(ctx, f, f.isa.Single, space, u, s)
		}
	}
	return f.moments(ctx, u, s)
}

// gather sums the products of the lines: in T within a slab, and in float64 across them.
func gather[T simd.Float](ctx context.Context, f *fitter, ops *simd.Ops[T], space *gram.Space[T], u Units, s Sample) *moments {
	type scratch struct{ panel, sums []T }
	var (
		src    gram.Sources[T]
		size   = u.count() + s.Outputs + 1 // the last line is the constant
		strips = make([][]float64, simd.Pad(size)/simd.Strip)
		panels = make([]gram.Panel[T], slab)
		blocks = make([][]T, slab)
		free   par.FreeList[scratch]
	)
	space.Reset(&src, u.count())
	for j := range u.count() {
		space.Add(&src, u.Atoms.Row(j))
	}
	src.Shift(u.Offsets)
	for c := range strips { // a strip of columns of the products, down to the diagonal
		strips[c] = make([]float64, min((c+1)*simd.Strip, size)*simd.Strip)
	}
	for rows := range slices.Chunk(s.Rows, slab*lanes) {
		pieces := slices.Collect(slices.Chunk(rows, lanes))
		_ = f.threads.For(ctx, len(pieces), func(b int) {
			space.Pack(&panels[b], s.X, pieces[b])
			width := panels[b].Lanes()
			blocks[b] = slices.Grow(blocks[b][:0], size*width)[:size*width]
			for from := 0; from < u.count(); from += group {
				space.Block(blocks[b][from*width:], &panels[b], &src, from, min(from+group, u.count()))
			}
			finishBlock(ops, blocks[b], width, s, pieces[b])
		})
		_ = f.threads.For(ctx, len(strips), func(i int) {
			c, w := len(strips)-1-i, free.Get() // the longest first
			defer free.Put(w)
			if w.panel == nil {
				w.panel, w.sums = make([]T, simd.Strip*lanes), make([]T, size*simd.Strip)
			}
			sums := w.sums[:len(strips[c])]
			clear(sums)
			for _, block := range blocks[:len(pieces)] {
				width := len(block) / size
				packRows(w.panel, block[c*simd.Strip*width:min((c+1)*simd.Strip, size)*width], width)
				ops.AddProduct(sums, w.panel, block, simd.Strip, width)
			}
			ops.Accumulate(strips[c], [][]T{sums}, []float64{1})
		})
	}
	return centred(f.isa.Double, u.count(), s.Outputs, func(i, j int) float64 { return strips[j/simd.Strip][i*simd.Strip+j%simd.Strip] })
}

// finishBlock adds the lines of the targets and the constant to a block of the
// units' values, and multiplies each row by the root of its weight.
func finishBlock[T simd.Float](ops *simd.Ops[T], block []T, width int, s Sample, rows []int) {
	roots := block[len(block)-width:]
	targets := block[len(block)-(s.Outputs+1)*width:]
	clear(targets)
	for i, row := range rows {
		roots[i] = T(math.Sqrt(s.weight(row)))
		for o, y := range s.target(row) {
			targets[o*width+i] = T(y)
		}
	}
	if s.Weights == nil && len(rows) == width {
		return
	}
	zeros := make([]T, width)
	for line := range slices.Chunk(block[:len(block)-width], width) {
		ops.MultiplyDifference(line, roots, zeros)
	}
}

// centred makes moments of the sums of products, given for i <= j.
func centred(ops *simd.Ops[float64], units, outputs int, product func(i, j int) float64) *moments {
	n := units + outputs
	m := &moments{ops, units, outputs, make([]float64, n), make([][]float64, n)}
	share := 1 / product(n, n)
	for i := range n {
		m.mean[i], m.covariance[i] = product(i, n)*share, make([]float64, simd.Pad(n))
	}
	for i := range n {
		for j := i; j < n; j++ {
			c := product(i, j)*share - m.mean[i]*m.mean[j]
			m.covariance[i][j], m.covariance[j][i] = c, c
		}
	}
	return m
}

// variance returns the sum of the variances of a range of the lines.
func (m *moments) variance(from, to int) (sum float64) {
	for i := from; i < to; i++ {
		sum += m.covariance[i][i]
	}
	return max(sum, 0)
}

func (m *moments) overflows() bool { return !(m.variance(0, m.units) < math.Inf(1)) }

// unitVariance is the scale of a ridge.
func (m *moments) unitVariance() float64 { return m.variance(0, m.units) / float64(max(m.units, 1)) }

// meanSquare returns the mean squared error of a net on the moments' rows,
// averaged over the outputs.
func (m *moments) meanSquare(weights, bias []float64) (sum float64) {
	z, product := make([]float64, len(m.mean)), make([]float64, simd.Pad(len(m.mean)))
	for o := range m.outputs {
		clear(z)
		clear(product)
		for j := range m.units {
			z[j] = weights[j*m.outputs+o]
		}
		z[m.units+o] = -1 // so that the error is z.line + bias
		m.combine(product, m.covariance, z)
		mean := dot(z, m.mean) + bias[o]
		sum += max(dot(z, product), 0) + mean*mean
	}
	return sum / float64(m.outputs)
}

// combine adds weights[j] * lines[j] to dst.
func (m *moments) combine(dst []float64, lines [][]float64, weights []float64) {
	const streams = 12 // about as many as a processor prefetches
	for j := 0; j < len(lines); j += streams {
		m.ops.Accumulate(dst, lines[j:min(j+streams, len(lines))], weights[j:])
	}
}

func dot[T simd.Float](a, b []T) (sum T) {
	b = b[:len(a)]
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// packRows makes a panel whose lanes are the rows of a row-major matrix.
func packRows[T simd.Float](panel, matrix []T, columns int) {
	for i := 0; i*columns < len(matrix); i++ {
		lane := panel[simd.PanelIndex(i, columns):]
		for k, v := range matrix[i*columns:][:columns] {
			lane[k*simd.Strip] = v
		}
	}
}

// packColumns makes a panel whose lanes are the columns of a row-major matrix.
// Their number is a multiple of a strip.
func packColumns[T simd.Float](panel, matrix []T, columns int) {
	rows := len(matrix) / columns
	for k := range rows {
		for i := 0; i < columns; i += simd.Strip {
			*(*[simd.Strip]T)(panel[i*rows+k*simd.Strip:]) = [simd.Strip]T(matrix[k*columns+i:])
		}
	}
}
