package gram

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// precomputedMatrix is a [Matrix] whose base values are looked up in the rows, which
// must be symmetric. One goroutine may use it at a time.
type precomputedMatrix struct {
	x       *rows.Matrix
	rows    []int // in x
	columns []int // in x, for each of the rows
	ops     *simd.Ops[float64]
	passes  *passes[float64]

	restricted, picked []int // columns of x
	values, sums       []float64
	scattered          []float64 // a sparse row in full; zero between uses
}

// NewPrecomputed returns the matrix of the given rows of x, in which the values
// against row i are in column columnOf[i].
func NewPrecomputed(isa simd.ISA, k kernel.Kernel, x *rows.Matrix, rows, columnOf []int) *precomputedMatrix {
	m := &precomputedMatrix{x: x, rows: rows, ops: isa.Double, passes: exactPasses(isa.Double, k, k.Rate())}
	m.columns = pick(nil, columnOf, rows)
	m.restricted = m.columns
	if _, columns := x.Dims(); x.Sparse() && columns <= 64*len(rows) {
		m.scattered = make([]float64, columns)
	}
	return m
}

func pick[E any](dst, from []E, indices []int) []E {
	for _, i := range indices {
		dst = append(dst, from[i])
	}
	return dst
}

// Restrict is as [Matrix.Restrict].
func (m *precomputedMatrix) Restrict(rows []int) {
	if m.restricted = m.columns; rows != nil {
		m.restricted = pick(nil, m.columns, rows)
	}
}

// Square is as [Matrix.Square].
func (m *precomputedMatrix) Square(ctx context.Context, dst []float64, stride int, rows []int) error {
	m.picked = pick(m.picked[:0], m.columns, rows)
	for a, i := range rows {
		copy(dst[a*stride:], m.lookUp(i, m.picked)[:len(rows)])
	}
	return ctx.Err()
}

// Multiply is as [Matrix.Multiply].
func (m *precomputedMatrix) Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	m.sums = resize(m.sums, simd.Pad(len(dst)))
	clear(m.sums)
	for j := 0; j < len(columns) && len(dst) > 0; j++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		m.ops.Accumulate(m.sums, [][]float64{m.lookUp(columns[j], m.restricted)}, weights[j:])
	}
	copy(dst, m.sums)
	return nil
}

// lookUp returns the kernel's values for row i in some columns of x, padded.
func (m *precomputedMatrix) lookUp(i int, columns []int) []float64 {
	m.values = resize(m.values, simd.Pad(len(columns)))
	clear(m.values[len(columns):])
	switch row := m.x.Row(m.rows[i]); {
	case !m.x.Sparse():
		pick(m.values[:0], row.Values, columns)
	case m.scattered != nil:
		for j, v := range row.All() {
			m.scattered[j] = v
		}
		pick(m.values[:0], m.scattered, columns)
		for _, j := range row.Index {
			m.scattered[j] = 0
		}
	default:
		for at, j := range columns {
			m.values[at] = m.x.At(m.rows[i], j)
		}
	}
	m.passes.apply(m.values)
	return m.values
}

// Isolate is Restrict.
func (m *precomputedMatrix) Isolate(members []int) { m.Restrict(members) }

// A precomputedSource looks the base kernel's values up in the rows.
type precomputedSource struct {
	bounds   smo.Kernel // without its matrices
	training Training
}

func (s *precomputedSource) matrix(groups [][]int) *precomputedMatrix {
	t := &s.training
	return NewPrecomputed(s.bounds.ISA, t.Kernel, t.X, slices.Concat(groups...), t.Precomputed.Columns)
}

func (s *precomputedSource) Open(groups ...int) (k smo.Kernel, release func()) {
	k = s.bounds
	k.Double = s.matrix(seq.Pick(s.training.Groups, groups))
	return k, func() {}
}

func (s *precomputedSource) Multiply(ctx context.Context, at []int, vectors []Vector) ([]float64, error) {
	return multiplyAt(ctx, s.matrix(s.training.Groups), s.training.Groups, at, vectors)
}

func (s *precomputedSource) HasSingle() bool { return false }

func (s *precomputedSource) Close() {}
