package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Matrix is an immutable set of rows of finite numbers, stored densely or
// sparsely. It has the Dims and At methods of gonum's mat.Matrix.
type Matrix struct {
	columns int
	sparse  bool
	blocks  []block // a file's pieces stay apart, as joining them would double the memory
	ends    ends
}

// A block is a run of rows.
type block struct {
	rows, columns int
	values        []float64
	index         []int32
	start         []int // of each sparse row in values, and the end; nil if dense
}

// ends holds, for each of a list of blocks, the number of rows up to its end.
type ends []int

func (e ends) rows() int {
	if len(e) == 0 {
		return 0
	}
	return e[len(e)-1]
}

func (e *ends) add(rows int) { *e = append(*e, e.rows()+rows) }

// find returns the block that has row i, and the row's place in it.
func (e ends) find(i int) (block, row int) {
	if i < e[0] {
		return 0, i
	}
	block, _ = slices.BinarySearch(e, i+1)
	return block, i - e[block-1]
}

// NewDense returns the matrix whose rows lie one after another in values. It
// keeps the slice, which must not change afterwards.
func NewDense(rows, columns int, values []float64) (*Matrix, error) {
	if rows < 0 || columns < 0 || float64(rows)*float64(columns) != float64(len(values)) {
		return nil, fmt.Errorf("%d values do not make %d rows of %d columns", len(values), rows, columns)
	}
	return block{rows: rows, columns: columns, values: values}.checked()
}

// NewSparse returns the matrix whose row i has the entries start[i] up to
// start[i+1] of index and values, as in SciPy's CSR format. It keeps the slices,
// which must not change afterwards.
func NewSparse(columns int, start []int, index []int32, values []float64) (*Matrix, error) {
	if len(start) == 0 || start[0] != 0 || start[len(start)-1] != len(values) || len(index) != len(values) || !slices.IsSorted(start) {
		return nil, errors.New("row starts must rise from 0 to the number of values, with an index for each value")
	}
	return block{rows: len(start) - 1, columns: columns, values: values, index: index, start: start}.checked()
}

// A Grid is any matrix with gonum's methods, such as a *mat.Dense.
type Grid interface {
	Dims() (rows, columns int)
	At(i, j int) float64
}

// MatrixOf copies a grid.
func MatrixOf(g Grid) (*Matrix, error) {
	rows, columns := g.Dims()
	values := make([]float64, rows*columns)
	for at := range values {
		values[at] = g.At(at/columns, at%columns)
	}
	return NewDense(rows, columns, values)
}

// Dims returns the number of rows and of columns.
func (m *Matrix) Dims() (rows, columns int) { return m.ends.rows(), m.columns }

// Sparse reports whether only nonzero entries are stored.
func (m *Matrix) Sparse() bool { return m.sparse }

// Row returns a view of row i, which the caller must not change.
func (m *Matrix) Row(i int) Row {
	b, i := m.ends.find(i)
	return m.blocks[b].row(i)
}

// At returns the entry in row i and column j.
func (m *Matrix) At(i, j int) float64 {
	r := m.Row(i)
	if !m.sparse {
		return r.Values[j]
	}
	if at, ok := slices.BinarySearch(r.Index, int32(j)); ok {
		return r.Values[at]
	}
	return 0
}

// Select returns a copy of the given rows.
func (m *Matrix) Select(rows []int) *Matrix {
	entries := 0
	for _, i := range rows {
		entries += len(m.Row(i).Values)
	}
	b := newBlock(len(rows), m.columns, entries, m.sparse)
	for _, i := range rows {
		b.add(m.Row(i), 0)
	}
	return b.matrix()
}

func (m *Matrix) entries() (n int) {
	for _, b := range m.blocks {
		n += len(b.values)
	}
	return n
}

// newBlock returns a block with no rows yet, and room for those to be added.
func newBlock(rows, columns, entries int, sparse bool) block {
	if !sparse {
		return block{columns: columns, values: make([]float64, 0, rows*columns)}
	}
	return block{columns: columns, values: make([]float64, 0, entries), index: make([]int32, 0, entries), start: make([]int, 1, rows+1)}
}

func (b *block) row(i int) Row {
	if b.start == nil {
		return Row{Values: b.values[i*b.columns : (i+1)*b.columns : (i+1)*b.columns]}
	}
	from, to := b.start[i], b.start[i+1]
	return Row{Index: b.index[from:to:to], Values: b.values[from:to:to]}
}

// add appends a row, with its columns moved by shift.
func (b *block) add(r Row, shift int) {
	b.rows++
	if b.start != nil {
		for j, v := range r.All() {
			if v != 0 {
				b.index, b.values = append(b.index, int32(j+shift)), append(b.values, v)
			}
		}
		b.start = append(b.start, len(b.values))
		return
	}
	b.values = b.values[:b.rows*b.columns]
	dst := b.values[len(b.values)-b.columns:]
	for j, v := range r.All() {
		dst[j+shift] = v
	}
}

// reshaped returns a copy of b with its columns moved by shift.
func (b *block) reshaped(columns, shift, entries int, sparse bool) block {
	other := newBlock(b.rows, columns, entries, sparse)
	for i := range b.rows {
		other.add(b.row(i), shift)
	}
	return other
}

func (b block) matrix() *Matrix {
	return &Matrix{columns: b.columns, sparse: b.start != nil, blocks: []block{b}, ends: ends{b.rows}}
}

func (b block) checked() (*Matrix, error) {
	if b.columns < 0 || b.columns > math.MaxInt32 {
		return nil, fmt.Errorf("a matrix cannot have %d columns", b.columns)
	}
	for i := 0; i < b.rows && len(b.values) > 0; i++ {
		if err := b.row(i).check(b.columns); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return b.matrix(), nil
}

// worthSparse reports whether a matrix is empty enough for sparse arithmetic,
// whose cost falls with the square of the fill, to beat vector instructions.
func worthSparse(rows, columns, entries int) bool {
	return columns > 32 && float64(entries) < 0.2*float64(rows)*float64(columns)
}
