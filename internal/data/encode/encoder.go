package encode

import (
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/quote"
)

// An Encoder encodes one raw row at a time. A row that it returns is sparse, and
// valid until the next call.
type Encoder struct {
	encoding *Encoding
	row      rows.Row
	unknown  []string
}

// NewEncoder returns an encoder with room for all but the widest rows.
func (e *Encoding) NewEncoder() *Encoder {
	const mostArrayEntries = 1 << 14
	entries := min(e.features, max(len(e.inputs), mostArrayEntries))
	row := rows.Row{Index: make([]int32, 0, entries), Values: make([]float64, 0, entries)}
	return &Encoder{encoding: e, row: row, unknown: make([]string, 0, len(e.inputs))}
}

// Cells encodes a row of so many cells, which follow the inputs.
func (c *Encoder) Cells(count int, value func(j int) cell.Value) (rows.Row, error) {
	rows.Clear(&c.row)
	c.unknown = c.unknown[:0]
	if err := c.encoding.checkWidth(count); err != nil {
		return rows.Row{}, err
	}
	for j := range count {
		known, err := c.encoding.encodeCell(&c.row, j, value(j), cell.AutoDates)
		if err != nil {
			return rows.Row{}, err
		}
		if !known {
			c.unknown = append(c.unknown, c.encoding.inputs[j].Name)
		}
	}
	return c.row, nil
}

// Numbers encodes a row of numbers, which may be sparse if the training rows were an array.
func (c *Encoder) Numbers(raw rows.Row) (rows.Row, error) {
	a := c.encoding.rules.Array
	switch {
	case a == nil && raw.Index != nil:
		return rows.Row{}, diag.Errorf("the model was trained on a table, so it takes no sparse rows")
	case a == nil:
		return c.Cells(len(raw.Values), func(j int) cell.Value { return cell.Number(raw.Values[j]) })
	case raw.Index == nil:
		if err := c.encoding.checkWidth(len(raw.Values)); err != nil {
			return rows.Row{}, err
		}
	}
	columns := a.Width
	if a.Indexed {
		columns = dataset.MaxColumns
	}
	if err := rows.CheckRow(raw, columns); err != nil {
		return rows.Row{}, err
	}
	rows.Clear(&c.row)
	if err := a.encode(&c.row, raw); err != nil {
		return rows.Row{}, err
	}
	return c.row, nil
}

// Unknown names the columns whose cells in the last row were missing, or never seen in training.
func (c *Encoder) Unknown() []string { return c.unknown }

// width returns the number of cells in a raw row.
func (e *Encoding) width() int {
	if e.rules.Array != nil {
		return e.rules.Array.Width
	}
	return len(e.inputs)
}

func (e *Encoding) checkWidth(cells int) error {
	mayBeWider := e.rules.Array != nil && e.rules.Array.Indexed
	if cells == e.width() || cells > e.width() && mayBeWider {
		return nil
	}
	return diag.Errorf("the row has %d values, but the model takes %d", cells, e.width())
}

// encodeCell appends the features of input j, and reports whether the cell had a value that it knows.
func (e *Encoding) encodeCell(dst *rows.Row, j int, v cell.Value, dates cell.DateOrder) (known bool, err error) {
	if a := e.rules.Array; a != nil {
		v = booleanAsNumber(v.Parsed())
		if !v.IsNumber() {
			return false, diag.Errorf("feature %d: cannot read %s as a finite number",
				j+a.FirstIndex, quote.Text(v.Text()))
		}
		return true, a.encodeEntry(dst, j, v.Number())
	}
	rule := e.inputs[j]
	if rule.Role.isScalar() {
		v = v.Parsed()
	}
	if e.missing != nil && e.isMarkedMissing(v) {
		v = cell.Value{}
	}
	if rule.Required && rule.Role == numberRole { // as all of an imported model's columns are
		v = booleanAsNumber(v)
	}
	return rule.encode(dst, v, dates)
}

// booleanAsNumber turns true and false into 1 and 0, which is how an array of numbers holds them.
func booleanAsNumber(v cell.Value) cell.Value {
	switch {
	case v.IsNumber():
	case strings.EqualFold(v.Text(), "true"):
		return cell.Number(1)
	case strings.EqualFold(v.Text(), "false"):
		return cell.Number(0)
	}
	return v
}

// isMarkedMissing reports whether v is one of training's own marks for a missing cell.
func (e *Encoding) isMarkedMissing(v cell.Value) bool {
	if math.IsNaN(v.Number()) {
		v = cell.Text("NaN")
	}
	return slices.Contains(e.missing, v)
}
