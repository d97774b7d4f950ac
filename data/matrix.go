package data

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
)

// A Row is a vector of numbers, and zero wherever it holds none.
type Row struct {
	// Index holds the column of each value, from 0 and strictly increasing.
	// If it is nil, the row is dense: Values[i] is in column i.
	Index  []int32
	Values []float64
}

// All yields the column and value of each stored entry, in order.
func (r Row) All() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, v := range r.Values {
			if r.Index != nil {
				i = int(r.Index[i])
			}
			if !yield(i, v) {
				return
			}
		}
	}
}

func (r *Row) reset() { r.Index, r.Values = r.Index[:0], r.Values[:0] }

// push appends an entry to a sparse row, unless it is zero.
func (r *Row) push(column int, v float64) {
	if v != 0 {
		r.Index, r.Values = append(r.Index, int32(column)), append(r.Values, v)
	}
}

// check says why r is not a row of finite numbers within the given columns.
func (r Row) check(columns int) error {
	if r.Index != nil && len(r.Index) != len(r.Values) {
		return fmt.Errorf("%d indices for %d values", len(r.Index), len(r.Values))
	}
	last := -1
	for j, v := range r.All() {
		switch {
		case j <= last || j >= columns:
			return fmt.Errorf("index %d is out of order or out of range", j)
		case !finite(v):
			return fmt.Errorf("the value at index %d is %v", j, v)
		}
		last = j
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// maxColumns keeps every index within an int32.
const maxColumns = math.MaxInt32

// A Matrix is an immutable set of rows of finite numbers, stored densely or
// sparsely. It satisfies the Dims and At methods of gonum's mat.Matrix.
type Matrix struct {
	rows, columns int
	values        []float64
	index         []int32
	start         []int // of each sparse row in values, and the end; nil if dense
}

// NewDense returns the matrix whose rows lie one after another in values. It
// keeps the slice, which must not change afterwards.
func NewDense(rows, columns int, values []float64) (*Matrix, error) {
	if rows < 0 || columns < 0 || float64(rows)*float64(columns) != float64(len(values)) {
		return nil, fmt.Errorf("%d values do not make %d rows of %d columns", len(values), rows, columns)
	}
	return (&Matrix{rows: rows, columns: columns, values: values}).checked()
}

// NewSparse returns the matrix whose row i has the entries start[i] up to
// start[i+1] of index and values, as in SciPy's CSR format. It keeps the slices,
// which must not change afterwards.
func NewSparse(columns int, start []int, index []int32, values []float64) (*Matrix, error) {
	if len(start) == 0 || start[0] != 0 || start[len(start)-1] != len(values) || len(index) != len(values) || !slices.IsSorted(start) {
		return nil, errors.New("row starts must rise from 0 to the number of values, with an index for each value")
	}
	return (&Matrix{rows: len(start) - 1, columns: columns, values: values, index: index, start: start}).checked()
}

// MatrixOf copies any matrix with gonum's methods, such as a *mat.Dense.
func MatrixOf(m interface {
	Dims() (rows, columns int)
	At(i, j int) float64
},
) (*Matrix, error) {
	rows, columns := m.Dims()
	values := make([]float64, rows*columns)
	for at := range values {
		values[at] = m.At(at/columns, at%columns)
	}
	return NewDense(rows, columns, values)
}

func (m *Matrix) checked() (*Matrix, error) {
	if m.columns < 0 || m.columns > maxColumns {
		return nil, fmt.Errorf("a matrix cannot have %d columns", m.columns)
	}
	for i := 0; i < m.rows && len(m.values) > 0; i++ {
		if err := m.Row(i).check(m.columns); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return m, nil
}

// Dims returns the number of rows and of columns.
func (m *Matrix) Dims() (rows, columns int) { return m.rows, m.columns }

// Sparse reports whether only nonzero entries are stored.
func (m *Matrix) Sparse() bool { return m.start != nil }

// Row returns a view of row i, which the caller must not change.
func (m *Matrix) Row(i int) Row {
	if m.start == nil {
		return Row{Values: m.values[i*m.columns : (i+1)*m.columns : (i+1)*m.columns]}
	}
	from, to := m.start[i], m.start[i+1]
	return Row{Index: m.index[from:to:to], Values: m.values[from:to:to]}
}

// At returns the entry in row i and column j.
func (m *Matrix) At(i, j int) float64 {
	r := m.Row(i)
	if m.start == nil {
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
	s := newMatrix(len(rows), m.columns, entries, m.Sparse())
	for _, i := range rows {
		s.add(m.Row(i))
	}
	return s
}

// newMatrix returns a matrix with no rows yet, and room for those to be added.
func newMatrix(rows, columns, entries int, sparse bool) *Matrix {
	if !sparse {
		return &Matrix{columns: columns, values: make([]float64, 0, rows*columns)}
	}
	return &Matrix{columns: columns, values: make([]float64, 0, entries), index: make([]int32, 0, entries), start: make([]int, 1, rows+1)}
}

// add appends a row to a matrix under construction.
func (m *Matrix) add(r Row) {
	m.rows++
	if m.Sparse() {
		for j, v := range r.All() {
			if v != 0 {
				m.index, m.values = append(m.index, int32(j)), append(m.values, v)
			}
		}
		m.start = append(m.start, len(m.values))
		return
	}
	m.values = m.values[:m.rows*m.columns]
	dst := m.values[len(m.values)-m.columns:]
	for j, v := range r.All() {
		dst[j] = v
	}
}

// worthSparse reports whether a matrix is empty enough for sparse arithmetic,
// whose cost falls with the square of the fill, to beat vector instructions.
func worthSparse(rows, columns, entries int) bool {
	return columns > 32 && float64(entries) < 0.2*float64(rows)*float64(columns)
}
