package gram

import (
	"slices"
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// A Space computes one kernel at one precision. It is safe for concurrent use.
// Rows may have more columns than those it was made for; these add to distances.
type Space[T simd.Float] struct {
	ops    *simd.Ops[T]
	passes *passes[T]
	metric simd.Metric

	// expanded squared distances come from two lengths and a dot product, as
	// distances in sparse columns always do.
	expanded bool
	// repair recomputes sparse distances that cancellation has spoiled.
	repair bool

	sparse  bool
	columns int // stored densely
	place   func(column int) (at int, dense bool)
	centre  []float64
	scale   float64
	limit   float64 // on a coordinate, so that its square stays finite

	// table, if it is not nil, stands in for the coordinates. Only a [Store] can use it.
	table *table
	// lattice, if it is not nil, makes each column a pair of integers.
	lattice *lattice
}

func newSpace[T simd.Float](g *Geometry, ops *simd.Ops[T], expanded bool) *Space[T] {
	s := &Space[T]{ops: ops, metric: simd.Squared, expanded: expanded, sparse: g.x.Sparse()}
	s.columns, s.place, s.centre = len(g.centre), g.place, make([]float64, len(g.centre))
	switch base := g.kernel.Base(); {
	case !base.ShiftInvariant():
		s.metric = simd.Dot
	case base == kernel.L1:
		s.metric = simd.Absolute
	}
	return s
}

// PanelRows is the best number of rows for a panel: few if dense, to stay in
// the cache, and many if sparse, to share each look-up of a column.
func (s *Space[T]) PanelRows() int { return pageBytes(s.sparse) / sizeOf[T]() }

// Batch is the best number of sources for a block. With few columns the block
// should fit the first-level cache; with many, the panel should be read rarely.
func (s *Space[T]) Batch() int {
	if s.sparse || s.columns <= 64 {
		return 12
	}
	return 192
}

// A Panel holds rows laid out for the lanes of a block. The zero value is
// empty, and packing reuses its memory.
type Panel[T simd.Float] struct {
	values []T
	terms  []T // each row's own part of a distance; one for each lane

	rows     []rows.Row // sparse rows, for repairs
	postings postings[T]

	coordinates []T
	positions   []int32 // in a table
}

// Lanes returns the number of rows, padded for the vector routines.
func (p *Panel[T]) Lanes() int { return len(p.terms) }

// Pack fills p with the given rows of x.
func (s *Space[T]) Pack(p *Panel[T], x *rows.Matrix, rows []int) { s.pack(p, x, nil, rows) }

// pack takes the coordinates from a copy of x, if that is not nil.
func (s *Space[T]) pack(p *Panel[T], x *rows.Matrix, c *copied[T], rows []int) {
	lanes := simd.Pad(len(rows))
	p.terms, p.values = resize(p.terms, lanes), resize(p.values, lanes*s.columns)
	if s.table != nil {
		p.positions = s.table.locate(p.positions[:0], rows...)
		return
	}
	p.coordinates, p.rows = resize(p.coordinates, four*s.columns), p.rows[:0]
	clear(p.terms[len(rows):])
	clear(p.values[len(rows)/simd.Strip*simd.Strip*s.columns:])
	for first := 0; first < len(rows); first += four {
		var coordinates [four][]T
		for at := range coordinates {
			i, spare := first+at, p.coordinates[at*s.columns:][:s.columns]
			switch coordinates[at] = spare; {
			case i >= len(rows):
				clear(spare)
			case c != nil:
				coordinates[at], p.terms[i] = c.row(rows[i])
			default:
				p.terms[i] = s.load(spare, x.Row(rows[i]))
			}
			if s.sparse && i < len(rows) {
				p.rows = append(p.rows, x.Row(rows[i]))
			}
		}
		interleave(p.values[min(simd.PanelIndex(first, s.columns), len(p.values)):], &coordinates)
	}
	if s.sparse {
		_, columns := x.Dims()
		p.postings.build(s, p.rows, columns)
	}
}

// Packing four rows at a time writes to each line of the cache a quarter as often.
const four = 4

func interleave[T simd.Float](lanes []T, rows *[four][]T) {
	a := rows[0]
	b, c, d := rows[1][:len(a)], rows[2][:len(a)], rows[3][:len(a)]
	for k := range a {
		*(*[four]T)(lanes[k*simd.Strip:]) = [four]T{a[k], b[k], c[k], d[k]}
	}
}

// Sources holds rows to be compared with a panel. The zero value is empty.
type Sources[T simd.Float] struct {
	values []T
	terms  []T
	rows   []rows.Row // if sparse

	positions []int32 // in a table
}

// Reset empties src, and makes room for n rows.
func (s *Space[T]) Reset(src *Sources[T], n int) {
	src.values, src.terms, src.rows = resize(src.values, n*s.columns)[:0], resize(src.terms, n)[:0], src.rows[:0]
	src.positions = src.positions[:0]
}

// addRow is Add for a row of the matrix that was measured, or of its copy if that is not nil.
func (s *Space[T]) addRow(src *Sources[T], x *rows.Matrix, c *copied[T], row int) {
	switch {
	case s.table != nil:
		src.positions, src.terms = s.table.locate(src.positions, row), append(src.terms, 0)
	case c == nil:
		s.Add(src, x.Row(row))
	default:
		coordinates, term := c.row(row)
		src.values, src.terms = append(src.values, coordinates...), append(src.terms, term)
		s.expand(src.values[len(src.values)-s.columns:])
	}
}

// Add appends a row to src. A sparse row must not change while src is in use.
func (s *Space[T]) Add(src *Sources[T], row rows.Row) {
	end := len(src.values)
	src.values = slices.Grow(src.values, s.columns)[:end+s.columns]
	src.terms = append(src.terms, s.load(src.values[end:], row))
	if s.expand(src.values[end:]); s.sparse {
		src.rows = append(src.rows, row)
	}
}

// expand prepares a source y for |x-y|^2 = |x|^2 + |y|^2 + x.(-2y).
func (s *Space[T]) expand(y []T) {
	for k := 0; s.expanded && k < len(y); k++ {
		y[k] *= -2
	}
}

// Block sets dst[j*p.Lanes()+i] to the kernel's value for row i of the panel
// and source from+j, for the sources from up to to.
func (s *Space[T]) Block(dst []T, p *Panel[T], src *Sources[T], from, to int) {
	lanes, metric := p.Lanes(), s.metric
	if s.expanded {
		metric = simd.Dot
	}
	dst = dst[:lanes*(to-from)]
	if s.table != nil {
		gather(dst, lanes, s.table, p.positions, src.positions[from:to])
		s.passes.apply(dst)
		return
	}
	s.ops.Pairwise(dst, metric, p.values, p.terms, src.values[from*s.columns:], src.terms[from:to], s.columns)
	for j := from; s.sparse && j < to; j++ {
		s.addShared(dst[(j-from)*lanes:][:lanes], p, src.rows[j], src.terms[j])
	}
	s.passes.apply(dst)
}

// streams is about the number of columns that a processor prefetches at once.
const streams = 12

// Accumulate adds weights[j] * columns[j] to dst, in order of j.
func (s *Space[T]) Accumulate(dst []float64, columns [][]T, weights []float64) {
	for j := 0; j < len(columns); j += streams {
		s.ops.Accumulate(dst, columns[j:min(j+streams, len(columns))], weights[j:])
	}
}

// load writes a row's densely stored coordinates, and returns the row's own part
// of a distance: whatever the pairwise pass over those leaves out.
func (s *Space[T]) load(dst []T, row rows.Row) T {
	if s.lattice != nil {
		squares, _ := s.lattice.snap(singles(dst), row)
		return T(squares)
	}
	var stored, rest float64
	dense := !s.sparse && row.Index == nil && len(row.Values) == len(dst)
	if dense {
		centre, scale := s.centre[:len(dst)], s.scale
		for k, v := range row.Values {
			dst[k] = T((v - centre[k]) * scale)
		}
		stored = sumOfSquares(dst)
	}
	if !dense || stored > s.limit*s.limit {
		for k := range dst {
			dst[k] = s.coordinate(-s.centre[k])
		}
		for k, v := range row.All() {
			if at, ok := s.place(k); ok {
				dst[at] = s.coordinate(v - s.centre[at])
			} else {
				rest += size(s.metric == simd.Absolute, float64(s.coordinate(v)))
			}
		}
		stored = sumOfSquares(dst)
	}
	switch {
	case s.metric == simd.Dot:
		return 0
	case s.expanded:
		return T(stored + rest)
	default:
		return T(rest)
	}
}

// sumOfSquares keeps two sums, as each addition must wait for the last.
func sumOfSquares[T simd.Float](x []T) float64 {
	var even, odd float64
	for ; len(x) > 1; x = x[2:] {
		a, b := float64(x[0]), float64(x[1])
		even, odd = even+a*a, odd+b*b
	}
	for _, v := range x {
		even += float64(v) * float64(v)
	}
	return even + odd
}

// singles is for code that only the float32 arithmetic reaches.
func singles[T simd.Float](x []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}

func (s *Space[T]) coordinate(v float64) T {
	if v *= s.scale; v > s.limit {
		v = s.limit
	} else if v < -s.limit {
		v = -s.limit
	}
	return T(v)
}

// resize returns a slice of n elements, in x's memory if that is enough.
func resize[E any](x []E, n int) []E {
	if cap(x) < n {
		return make([]E, n)
	}
	return x[:n]
}
