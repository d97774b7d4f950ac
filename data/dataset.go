// Package data reads data files, and turns their raw columns into the rows of
// numbers that a kernel sees.
//
// A [Dataset] holds what a file says. An [Encoding], fitted to the training
// rows and stored in the model, turns any Dataset with the same columns into a
// [Matrix].
//
// To read Parquet and Excel files too, import their readers:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
//	import _ "github.com/kernwright/kernwright/data/xlsx"
package data

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
)

// A Dataset is an immutable set of raw rows, with an optional target and
// weights. It is either a table, whose columns hold numbers, text and missing
// cells, or an array of numbers, dense or sparse.
type Dataset struct {
	source  string
	options ReadOptions
	notes   diag.Notes
	rows    int
	places  places

	// A table's columns share one book, and include its target and weights.
	columns    []*column
	header     bool
	headerLine int // 0 if it has none

	array array
	kind  arrayKind
	// firstIndex is the index that LIBSVM text gives to the array's column 0.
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
	pick(rows []int) array
}

// numberArray is the array of a matrix.
type numberArray struct{ *Matrix }

func (m numberArray) view(i int, _ *[]float64) Row { return m.Row(i) }
func (m numberArray) pick(rows []int) array        { return numberArray{m.Select(rows)} }

type arrayKind uint8

const (
	// A dense array, or a table, has every cell.
	dense arrayKind = iota
	// pixels are a dense array of bytes.
	pixels
	// A sparse array has only its nonzero entries, within a known width.
	sparse
	// An indexed array is LIBSVM's: sparse, and as wide as its largest index.
	indexed
)

// FromMatrix returns the rows of x as a dataset with no target.
func FromMatrix(x *Matrix) *Dataset {
	n, _ := x.Dims()
	d := &Dataset{source: "matrix", rows: n, array: numberArray{x}, firstIndex: 1}
	if x.Sparse() {
		d.kind = sparse
	}
	return d
}

// NewTable returns a table with the given column names and rows. The options
// choose its columns, as for a file.
func NewTable(names []string, rows [][]Value, options ReadOptions) (*Dataset, error) {
	return whole("table", options, func(r *reader) error {
		if err := r.setColumns(names, true); err != nil {
			return err
		}
		w := newPageWriter(r.columns, len(rows))
		for i, row := range rows {
			if len(row) != len(names) {
				return r.errorAt(i, "%d cells for %d columns", len(row), len(names))
			}
			for j, v := range row {
				w.setValue(j, v)
			}
			w.rows++
		}
		return r.emit(piece{rows: w.rows, page: w.page})
	})
}

// setValue sets column j of the current row. A number that is not finite becomes
// its text, which is an error if the column is used.
func (w *pageWriter) setValue(j int, v Value) {
	if v.isNumber && number.Finite(v.number) {
		w.setNumber(j, v.number)
	} else {
		setText(w, j, v.String(), plainNotation)
	}
}

// WithTarget returns d with the numbers y as its target.
func (d *Dataset) WithTarget(y []float64) (*Dataset, error) {
	if len(y) != d.rows {
		return nil, d.errorf("%d targets for %d rows", len(y), d.rows)
	}
	return d.withTarget(numberColumn("target", y)), nil
}

// WithLabels returns d with the given class labels as its target.
func (d *Dataset) WithLabels(classes []string) (*Dataset, error) {
	if len(classes) != d.rows {
		return nil, d.errorf("%d labels for %d rows", len(classes), d.rows)
	}
	c := labelColumn(d.rows, func(i int) string { return classes[i] })
	c.use |= categorical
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
	if len(weights) != d.rows {
		return nil, d.errorf("%d weights for %d rows", len(weights), d.rows)
	}
	changed := *d
	changed.weight = numberColumn("weight", weights)
	if err := changed.checkWeights(); err != nil {
		return nil, err
	}
	return &changed, nil
}

func numberColumn(name string, values []float64) *column {
	return newColumn(name, 0, len(values), func(w *pageWriter, i int) { w.setValue(0, Number(values[i])) })
}

func (d *Dataset) checkWeights() error {
	if d.weight == nil {
		return nil
	}
	for i, w := range d.weight.all() {
		if !w.isNumber || w.number < 0 {
			return d.errorAt(i, "column %q: a weight must be a number of 0 or more, not %s", d.title(d.weight), clip(w.String()))
		}
	}
	return nil
}

// Len returns the number of rows.
func (d *Dataset) Len() int { return d.rows }

// Weights returns the rows' weights, or nil if there are none.
func (d *Dataset) Weights() []float64 {
	if d.weight == nil {
		return nil
	}
	return d.weight.numbers()
}

// Cells returns a table's column, given by name or position, as text. A column
// in [ReadOptions.Keep] comes as it was written, so that 007 stays 007.
func (d *Dataset) Cells(column string) ([]string, error) {
	c, err := d.chosen("column", column)
	if err != nil {
		return nil, err
	}
	cells := make([]string, d.rows)
	for i := range cells {
		cells[i] = c.book.spelling(i, c.index)
	}
	return cells, nil
}

// Notes returns the guesses made in reading, which a user should see.
func (d *Dataset) Notes() diag.Notes { return slices.Clone(d.notes) }

// Name returns the name of the file that the rows came from.
func (d *Dataset) Name() string { return d.source }

// rebound returns a copy of d whose columns are in other books.
func (d *Dataset) rebound(bookFor func(old *book) *book) *Dataset {
	changed := *d
	changed.columns = slices.Clone(d.columns)
	books := map[*book]*book{}
	move := func(c *column) *column {
		if books[c.book] == nil {
			books[c.book] = bookFor(c.book)
		}
		moved := *c
		moved.book = books[c.book]
		return &moved
	}
	for j, c := range d.columns {
		changed.columns[j] = move(c)
	}
	for _, c := range []**column{&changed.target, &changed.weight} {
		if j := slices.Index(d.columns, *c); j >= 0 {
			*c = changed.columns[j]
		} else if *c != nil {
			*c = move(*c)
		}
	}
	return &changed
}

// pick returns the given rows, which must rise.
func (d *Dataset) pick(rows []int) *Dataset {
	picked := d.rebound(func(b *book) *book { return b.pick(rows) })
	picked.rows, picked.places = len(rows), d.places.pick(rows)
	if d.array != nil {
		picked.array = d.array.pick(rows)
	}
	return picked
}

func (d *Dataset) note(format string, args ...any) {
	d.notes = append(slices.Clip(d.notes), diag.Notef(format, args...).At(diag.Place{File: d.source}))
}

func (d *Dataset) warn(format string, args ...any) {
	d.notes = append(slices.Clip(d.notes), d.warning(format, args...))
}

func (d *Dataset) warning(format string, args ...any) diag.Note {
	return diag.Warnf(format, args...).At(diag.Place{File: d.source})
}

func (d *Dataset) title(c *column) string { return title(c.name, c.index) }
