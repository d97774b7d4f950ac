package worker

import (
	"errors"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
)

// A matrix is dense, or sparse in SciPy's CSR form if it has a Start and an Index.
type matrix struct {
	Rows    int            `json:"rows"`
	Columns int            `json:"columns"`
	Values  array[float64] `json:"values"`
	Start   *array[int64]  `json:"start"`
	Index   *array[int32]  `json:"index"`
}

// open checks the matrix, and returns it without a copy of its values.
func (m matrix) open() (*data.Matrix, error) {
	switch {
	case m.Start == nil && m.Index == nil:
		return data.NewDense(m.Rows, m.Columns, m.Values.values)
	case m.Start == nil || m.Index == nil:
		return nil, errors.New("a sparse matrix needs both a start and an index")
	default:
		return data.NewSparse(m.Columns, converted[int](m.Start.values), m.Index.values, m.Values.values)
	}
}

// openIfGiven is open for a matrix that may be None.
func (m *matrix) openIfGiven() (*data.Matrix, error) {
	if m == nil {
		return nil, nil
	}
	return m.open()
}

// dataset returns the rows as a dataset with no target.
func (m matrix) dataset() (*data.Dataset, error) {
	x, err := m.open()
	if err != nil {
		return nil, err
	}
	return datasetOf(x), nil
}

// datasetOf gives x the name that it has in Python.
func datasetOf(x *data.Matrix) *data.Dataset { return dataops.WithName(data.FromMatrix(x), "X") }
