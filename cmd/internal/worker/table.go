package worker

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/model"
)

var errRaggedTable = errors.New("a column of the table lacks the cells for its rows")

// A table is raw rows: the Columns of a data frame or an array, or else a Matrix.
type table struct {
	// Name is that of Python's argument.
	Name    string          `json:"name"`
	Rows    int             `json:"rows"`
	Header  bool            `json:"header"`
	Columns []column        `json:"columns"`
	Matrix  *matrix         `json:"matrix"`
	Weights *array[float64] `json:"weights"`
}

// A column has Numbers, or else Codes for its distinct Cells.
type column struct {
	Name string `json:"name"`
	// Numbers are NaN where they are missing. With two dimensions they are a list for each
	// row, or so many columns of a table without a header.
	Numbers *array[float64] `json:"numbers"`
	// PerDay is the ticks in a day, for numbers that are durations in days.
	PerDay float64 `json:"per_day"`

	Cells []cell `json:"cells"`
	// Codes are -1 where a cell is missing.
	Codes *array[int32] `json:"codes"`
}

// A cell is a string, a number of any size, a boolean or null.
type cell struct{ typed tabular.Cell }

// UnmarshalJSON implements [json.Unmarshaler].
func (c *cell) UnmarshalJSON(text []byte) error {
	switch literal := string(text); {
	case literal == "null":
		c.typed = tabular.Cell{}
	case literal == "true" || literal == "false":
		c.typed = tabular.Boolean(literal == "true")
	case literal[0] == '"':
		var s string
		if err := json.Unmarshal(text, &s); err != nil {
			return err
		}
		c.typed = tabular.Text(s)
	default:
		c.typed = tabular.Decimal(literal)
	}
	return nil
}

// choices say what a table's columns are for. Each is a name, or a position from 1.
type choices struct {
	Ignore       []string `json:"ignore"`
	Keep         []string `json:"keep"`
	Categorical  []string `json:"categorical"`
	WeightColumn string   `json:"weight_column"`
}

// options returns those of a table whose target, if any, comes apart from it.
func (c choices) options() data.ReadOptions {
	return data.ReadOptions{
		NoTarget:     true,
		Ignore:       c.Ignore,
		Keep:         c.Keep,
		Categorical:  c.Categorical,
		WeightColumn: c.WeightColumn,
	}
}

// withChoices returns a call's parameters, and those of its [choices].
func withChoices(p parameters) parameters {
	p[diag.Ignore] = "ignore=[%q]"
	p[diag.Keep] = "keep=[%q]"
	p[diag.Categorical] = "categorical=[%q]"
	return p
}

// dataset returns the rows, with their weights.
func (t table) dataset(options data.ReadOptions) (*data.Dataset, error) {
	d, err := t.unweighted(options)
	if err != nil || t.Weights == nil {
		return d, err
	}
	return d.WithWeights(t.Weights.values)
}

func (t table) unweighted(options data.ReadOptions) (*data.Dataset, error) {
	if t.Matrix != nil {
		d, err := t.Matrix.dataset()
		if err != nil {
			return nil, diag.Locate(err, diag.Place{File: t.Name})
		}
		return dataops.WithName(d, t.Name), nil
	}
	frame := tabular.Frame{Name: t.Name, HasHeader: t.Header, Rows: t.Rows, AppendRow: t.appendRow}
	for _, c := range t.Columns {
		if !c.hasRows(t.Rows) {
			return nil, errRaggedTable
		}
		frame.Columns = append(frame.Columns, c.declare(t.Header)...)
	}
	return dataops.ReadFrame(frame, options)
}

func (t table) appendRow(cells []tabular.Cell, i int) []tabular.Cell {
	for j := range t.Columns {
		cells = t.Columns[j].appendCells(cells, i)
	}
	return cells
}

func (c *column) hasRows(rows int) bool {
	if c.Numbers != nil {
		return c.width() > 0 && len(c.Numbers.values) == rows*c.width()
	}
	isWild := func(code int32) bool { return int(code) >= len(c.Cells) }
	return c.Codes != nil && len(c.Codes.values) == rows && !slices.ContainsFunc(c.Codes.values, isWild)
}

func (c *column) isList() bool { return c.Numbers != nil && len(c.Numbers.Shape) > 1 }

func (c *column) isFloat32() bool { return c.Numbers != nil && c.Numbers.Type == "float32" }

// width returns the number of cells that the column has in a row.
func (c *column) width() int {
	if c.isList() {
		return c.Numbers.Shape[1]
	}
	return 1
}

func (c *column) declare(hasHeader bool) []tabular.Column {
	declared := tabular.Column{Name: c.Name, PerDay: c.PerDay, IsFloat32: c.isFloat32()}
	if !hasHeader {
		return slices.Repeat([]tabular.Column{declared}, c.width())
	}
	if c.isList() {
		declared.Length = c.width()
	}
	return []tabular.Column{declared}
}

// appendCells appends the column's cells in row i.
func (c *column) appendCells(cells []tabular.Cell, i int) []tabular.Cell {
	if c.Numbers == nil {
		code := c.Codes.values[i]
		if code < 0 {
			return append(cells, tabular.Cell{})
		}
		return append(cells, c.Cells[code].typed)
	}
	width, isFloat32 := c.width(), c.isFloat32()
	for _, x := range c.Numbers.values[i*width : (i+1)*width] {
		switch {
		case math.IsNaN(x):
			cells = append(cells, tabular.Cell{})
		case isFloat32:
			cells = append(cells, tabular.Float32(float32(x)))
		default:
			cells = append(cells, tabular.Number(x))
		}
	}
	return cells
}

// datasetFor returns the rows as a model is to take them, or nil if t is nil.
func (t *table) datasetFor(m *model.Model) (*data.Dataset, error) {
	if t == nil {
		return nil, nil
	}
	return t.dataset(data.ReadOptions{NoTarget: true}.For(m.Parts().Encoding))
}
