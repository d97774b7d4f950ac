// Package data reads data files, and turns their raw columns into the rows of
// numbers that a kernel sees.
//
// A [Dataset] holds what a file says. An [Encoding], fitted to the training
// rows and stored in the model, turns any Dataset with the same columns into a
// [Matrix].
package data

import (
	"fmt"
	"slices"
)

// A Dataset is an immutable set of raw rows, with an optional target and
// weights. It is either a table, whose columns hold numbers, text and missing
// cells, or an array of numbers, dense or sparse.
type Dataset struct {
	source string
	rows   int
	lines  []int32 // the line of each row; nil if the source has none
	notes  []string

	// A table's columns include its target and weights.
	columns    []*column
	header     bool
	headerLine int // 0 if the table is not from a file

	array array
	kind  arrayKind
	// firstIndex is the index that a LIBSVM file gives to the array's column 0.
	firstIndex int

	target      *column
	targetGiven bool // as opposed to being a table's last column by default
	weight      *column
}

// An array is a *Matrix, or images that stay as bytes until they are encoded.
type array interface {
	Dims() (rows, columns int)
	// view returns row i, which may be stored in buffer.
	view(i int, buffer *[]float64) Row
}

func (m *Matrix) view(i int, _ *[]float64) Row { return m.Row(i) }

type arrayKind uint8

const (
	// A plain array has a fixed number of columns.
	plain arrayKind = iota
	// An indexed array lists only nonzero entries, so it may be wider or
	// narrower than another of the same features.
	indexed
	// pixels are a plain array of bytes.
	pixels
)

// FromMatrix returns the rows of x as a dataset with no target.
func FromMatrix(x *Matrix) *Dataset {
	d := &Dataset{source: "matrix", rows: x.rows, array: x, firstIndex: 1}
	if x.Sparse() {
		d.kind = indexed
	}
	return d
}

// NewTable returns a table with the given column names and rows. The options
// choose its columns, as for a file.
func NewTable(names []string, rows [][]Value, options ReadOptions) (*Dataset, error) {
	d := &Dataset{source: "table", rows: len(rows), header: true}
	if err := d.setColumns(names, options); err != nil {
		return nil, err
	}
	for i, row := range rows {
		if len(row) != len(names) {
			return nil, d.errorAt(i, "%d cells for %d columns", len(row), len(names))
		}
		for j, v := range row {
			if !finite(v.number) {
				return nil, d.errorAt(i, "column %q is %v; a missing cell is the zero Value", d.title(d.columns[j]), v.number)
			}
			d.columns[j].add(v, v.String())
		}
	}
	return d.finish(options)
}

// WithTarget returns d with the numbers y as its target.
func (d *Dataset) WithTarget(y []float64) (*Dataset, error) {
	c, err := d.numberColumn("target", y)
	if err != nil {
		return nil, err
	}
	return d.withTarget(c), nil
}

// WithLabels returns d with the given class labels as its target.
func (d *Dataset) WithLabels(labels []string) (*Dataset, error) {
	if len(labels) != d.rows {
		return nil, d.errorf("%d labels for %d rows", len(labels), d.rows)
	}
	c := &column{name: "label", use: categorical, spelling: map[float64]string{}}
	for _, label := range labels {
		c.add(Text(label), label)
	}
	return d.withTarget(c), nil
}

func (d *Dataset) withTarget(c *column) *Dataset {
	changed := *d
	changed.target, changed.targetGiven = c, true
	return &changed
}

// WithWeights returns d with a weight for each row, which multiplies its cost
// in training. Weights must not be negative.
func (d *Dataset) WithWeights(weights []float64) (*Dataset, error) {
	c, err := d.numberColumn("weight", weights)
	if err != nil {
		return nil, err
	}
	changed := *d
	changed.weight = c
	return changed.finish(ReadOptions{})
}

func (d *Dataset) numberColumn(name string, values []float64) (*column, error) {
	if len(values) != d.rows {
		return nil, d.errorf("%d %ss for %d rows", len(values), name, d.rows)
	}
	for i, v := range values {
		if !finite(v) {
			return nil, d.errorAt(i, "the %s is %v", name, v)
		}
	}
	return &column{name: name, numbers: slices.Clone(values)}, nil
}

// Len returns the number of rows.
func (d *Dataset) Len() int { return d.rows }

// Weights returns the rows' weights, or nil if there are none.
func (d *Dataset) Weights() []float64 {
	if d.weight == nil {
		return nil
	}
	return slices.Clone(d.weight.numbers)
}

// Notes returns the guesses made in reading, which a user should see.
func (d *Dataset) Notes() []string { return slices.Clone(d.notes) }

// Name returns the name of the file that the rows came from.
func (d *Dataset) Name() string { return d.source }

// Place says where row i came from, as in "prices.csv:17".
func (d *Dataset) Place(i int) string {
	if d.lines == nil {
		return fmt.Sprintf("%s: row %d", d.source, i+1)
	}
	return fmt.Sprintf("%s:%d", d.source, d.lines[i])
}

func (d *Dataset) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.source, fmt.Errorf(format, args...))
}

func (d *Dataset) errorAt(row int, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.Place(row), fmt.Errorf(format, args...))
}

func (d *Dataset) errorOnLine(line int, format string, args ...any) error {
	if line == 0 {
		return d.errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %w", d.source, line, fmt.Errorf(format, args...))
}

func (d *Dataset) note(format string, args ...any) {
	d.notes = append(d.notes, d.source+": "+fmt.Sprintf(format, args...))
}

func (d *Dataset) title(c *column) string { return title(c.name, slices.Index(d.columns, c)) }
