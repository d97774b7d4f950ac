package data

import "github.com/kernwright/kernwright/internal/engine/rows"

// A Matrix is an immutable set of rows of finite numbers, stored densely or sparsely. Its methods are:
//
//	Dims() (rows, columns int)  // as in gonum's mat.Matrix
//	At(i, j int) float64        // likewise
//	Row(i int) Row              // a view, which must not be changed
//	Select(rows []int) *Matrix  // a copy of these rows
//	Sparse() bool               // whether only nonzero entries are stored
type Matrix = rows.Matrix

// A Row is a vector of numbers, and zero wherever it holds none. It has:
//
//	Index  []int32                 // the column of each value, from 0 and rising; nil for a dense row
//	Values []float64
//	All() iter.Seq2[int, float64]  // the column and value of each stored entry
type Row = rows.Row

// NewDense returns the matrix whose rows lie one after another in values. It
// keeps the slice, which must not change afterwards.
func NewDense(height, width int, values []float64) (*Matrix, error) {
	return rows.NewDense(height, width, values)
}

// NewSparse returns the matrix whose row i has the entries start[i] up to
// start[i+1] of index and values, as in SciPy's CSR format. It keeps the slices,
// which must not change afterwards.
func NewSparse(columns int, start []int, index []int32, values []float64) (*Matrix, error) {
	return rows.NewSparse(columns, start, index, values)
}

// A Grid is any matrix with gonum's methods, such as a *mat.Dense.
type Grid interface {
	Dims() (rows, columns int)
	At(i, j int) float64
}

// MatrixOf copies a grid.
func MatrixOf(g Grid) (*Matrix, error) {
	height, width := g.Dims()
	values := make([]float64, height*width)
	for at := range values {
		values[at] = g.At(at/width, at%width)
	}
	return NewDense(height, width, values)
}
