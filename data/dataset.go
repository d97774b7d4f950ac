package data

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/read"
)

// A Dataset is an immutable set of raw rows, with an optional target and
// weights. It is either a table, whose columns hold numbers, text and missing
// cells, or an array of numbers, dense or sparse.
type Dataset dataset.Sealed

func (d *Dataset) inner() *dataset.Dataset { return (*dataset.Sealed)(d).Open() }

// sealed gives a function's results their public type.
func sealed(d *dataset.Dataset, err error) (*Dataset, error) { return (*Dataset)(dataset.Seal(d)), err }

// FromMatrix returns the rows of x as a dataset with no target.
func FromMatrix(x *Matrix) *Dataset { return (*Dataset)(dataset.Seal(dataset.FromMatrix(x))) }

// NewTable returns a table with the given column names and rows. The options
// choose its columns, as for a file.
func NewTable(names []string, rows [][]Value, options ReadOptions) (*Dataset, error) {
	each := func(yield func([]cell.Value) bool) {
		var cells []cell.Value
		for _, row := range rows {
			cells = cells[:0]
			for _, v := range row {
				cells = append(cells, cell.Value(v))
			}
			if !yield(cells) {
				return
			}
		}
	}
	return sealed(read.Values(names, len(rows), each, read.Options(options)))
}

// WithTarget returns d with the numbers y as its target.
func (d *Dataset) WithTarget(y []float64) (*Dataset, error) { return sealed(d.inner().WithTarget(y)) }

// WithLabels returns d with the given class labels as its target.
func (d *Dataset) WithLabels(classes []string) (*Dataset, error) {
	return sealed(d.inner().WithLabels(classes))
}

// WithWeights returns d with a weight for each row, which multiplies its cost
// in training. Weights must not be negative.
func (d *Dataset) WithWeights(weights []float64) (*Dataset, error) {
	return sealed(d.inner().WithWeights(weights))
}

// Select returns the given rows, which must rise. Messages still name the
// places that they had in d.
func (d *Dataset) Select(rows []int) (*Dataset, error) { return sealed(d.inner().Select(rows)) }

// Len returns the number of rows.
func (d *Dataset) Len() int { return d.inner().Rows }

// Name returns the name of the file that the rows came from.
func (d *Dataset) Name() string { return d.inner().Source }

// Notes returns the guesses made in reading, which a user should see.
func (d *Dataset) Notes() diag.Notes { return slices.Clone(d.inner().Notes) }

// Dialect returns how the file was written, so that another can be read alike.
func (d *Dataset) Dialect() Dialect { return d.inner().Dialect }

// Weights returns the rows' weights, or nil if there are none.
func (d *Dataset) Weights() []float64 { return d.inner().Weights() }

// Columns returns the names of a table's columns, or their positions from 1 if
// it has no header. It is nil for an array.
func (d *Dataset) Columns() []string { return d.inner().Titles() }

// Cells returns a table's column, given by name or position, as text. A column
// in [ReadOptions.Keep] comes as it was written, so that 007 stays 007.
func (d *Dataset) Cells(column string) ([]string, error) { return d.inner().Cells(column) }

// Records returns the given rows as text, under a header, with every column but
// that of the weights. Cells in [ReadOptions.Keep] come as they were written,
// except that numbers have a decimal point. An array's columns are named by
// position, and any labels follow them.
func (d *Dataset) Records(rows []int) (header []string, records [][]string, err error) {
	return d.inner().Records(rows)
}
