package rows

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
)

// A Matrix is an immutable set of rows of finite numbers, stored densely or
// sparsely. It has the Dims and At methods of gonum's mat.Matrix.
type Matrix struct {
	columns int
	sparse  bool
	blocks  []block // a file's batches stay apart, as joining them would double the memory
	ends    seq.Ends
}

// A block is a run of rows.
type block struct {
	rows, columns int
	values        []float64
	index         []int32
	start         []int // of each sparse row in values, and the end; nil if dense
}

func (b *block) row(i int) Row {
	if b.start == nil {
		from, to := i*b.columns, (i+1)*b.columns
		return Row{Values: b.values[from:to:to]}
	}
	from, to := b.start[i], b.start[i+1]
	return Row{Index: b.index[from:to:to], Values: b.values[from:to:to]}
}

func (b block) matrix() *Matrix {
	return &Matrix{columns: b.columns, sparse: b.start != nil, blocks: []block{b}, ends: seq.Ends{b.rows}}
}

// Dense returns the matrix whose rows lie one after another in values, which it
// keeps. The caller vouches for the shape and the numbers.
func Dense(rows, columns int, values []float64) *Matrix {
	return block{rows: rows, columns: columns, values: values}.matrix()
}

// Sparse returns the matrix whose row i has the entries start[i] up to start[i+1]
// of index and values, which it keeps. The caller vouches for them.
func Sparse(columns int, start []int, index []int32, values []float64) *Matrix {
	return block{rows: len(start) - 1, columns: columns, values: values, index: index, start: start}.matrix()
}

// NewDense is [Dense] for values that may be wrong.
func NewDense(rows, columns int, values []float64) (*Matrix, error) {
	if rows < 0 || columns < 0 || float64(rows)*float64(columns) != float64(len(values)) {
		return nil, fmt.Errorf("%d values do not make %d rows of %d columns", len(values), rows, columns)
	}
	return Checked(Dense(rows, columns, values))
}

// NewSparse is [Sparse] for entries that may be wrong.
func NewSparse(columns int, start []int, index []int32, values []float64) (*Matrix, error) {
	spansValues := len(start) > 0 && start[0] == 0 && start[len(start)-1] == len(values)
	if !spansValues || !slices.IsSorted(start) || len(index) != len(values) {
		return nil, errors.New("row starts must rise from 0 to the number of values, with an index for each value")
	}
	return Checked(Sparse(columns, start, index, values))
}

// Checked returns m, or says which of its rows is out of order, too wide or not finite.
func Checked(m *Matrix) (*Matrix, error) {
	if m.columns < 0 || m.columns > math.MaxInt32 {
		return nil, fmt.Errorf("a matrix cannot have %d columns", m.columns)
	}
	if Entries(m) == 0 {
		return m, nil // it may claim any number of rows
	}
	for i := range m.ends.Total() {
		if err := CheckRow(m.Row(i), m.columns); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return m, nil
}

// Dims returns the number of rows and of columns.
func (m *Matrix) Dims() (rows, columns int) { return m.ends.Total(), m.columns }

// Sparse reports whether only nonzero entries are stored.
func (m *Matrix) Sparse() bool { return m.sparse }

// Row returns a view of row i, which the caller must not change.
func (m *Matrix) Row(i int) Row {
	b, i := m.ends.Find(i)
	return m.blocks[b].row(i)
}

// At returns the entry in row i and column j.
func (m *Matrix) At(i, j int) float64 { return At(m.Row(i), j) }

// Select returns a copy of the given rows.
func (m *Matrix) Select(rows []int) *Matrix {
	entries := 0
	for _, i := range rows {
		entries += len(m.Row(i).Values)
	}
	b := NewBuilder(len(rows), m.columns, entries, m.sparse)
	for _, i := range rows {
		b.Add(m.Row(i))
	}
	return b.Matrix()
}

// Entries returns the number of values that m stores, zeros included.
func Entries(m *Matrix) int {
	n := 0
	for _, b := range m.blocks {
		n += len(b.values)
	}
	return n
}

// Bytes returns the memory that m's rows take.
func Bytes(m *Matrix) int64 {
	var n int64
	for _, b := range m.blocks {
		n += int64(8*len(b.values) + 8*len(b.start) + 4*len(b.index))
	}
	return n
}

// Views lists the rows of m, without copying their numbers.
func Views(m *Matrix) []Row {
	views := make([]Row, m.ends.Total())
	for i := range views {
		views[i] = m.Row(i)
	}
	return views
}
