package encode

import (
	"math"
	"slices"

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
}

// NewEncoder returns an encoder with room for all but the widest rows.
func (e *Encoding) NewEncoder() *Encoder {
	const mostArrayEntries = 1 << 14
	entries := min(e.features, max(len(e.inputs), mostArrayEntries))
	row := rows.Row{Index: make([]int32, 0, entries), Values: make([]float64, 0, entries)}
	return &Encoder{encoding: e, row: row}
}

// Cells encodes a row of so many cells, which follow the inputs.
func (c *Encoder) Cells(count int, value func(j int) cell.Value) (rows.Row, error) {
	if err := c.encoding.checkWidth(count); err != nil {
		return rows.Row{}, err
	}
	rows.Clear(&c.row)
	for j := range count {
		if err := c.encoding.encodeCell(&c.row, j, value(j), cell.AutoDates); err != nil {
			return rows.Row{}, err
		}
	}
	return c.row, nil
}

// Numbers encodes a row of numbers, which may be sparse if the training rows were an array.
func (c *Encoder) Numbers(raw rows.Row) (rows.Row, error) {
	rows.Clear(&c.row)
	if err := c.encoding.encodeNumbers(&c.row, raw); err != nil {
		return rows.Row{}, err
	}
	return c.row, nil
}

// encodeNumbers appends the features of a row of numbers.
func (e *Encoding) encodeNumbers(dst *rows.Row, raw rows.Row) error {
	a := e.rules.Array
	if raw.Index == nil {
		if err := e.checkWidth(len(raw.Values)); err != nil {
			return err
		}
	} else if a == nil {
		return diag.Errorf("the model was trained on a table, so it takes no sparse rows")
	}
	if a == nil {
		for j, x := range raw.Values {
			if err := e.encodeCell(dst, j, cell.Number(x), cell.AutoDates); err != nil {
				return err
			}
		}
		return nil
	}
	columns := a.Width
	if a.Indexed {
		columns = dataset.MaxColumns
	}
	if err := rows.CheckRow(raw, columns); err != nil {
		return err
	}
	return a.encode(dst, raw)
}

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

// encodeCell appends the features of input j.
func (e *Encoding) encodeCell(dst *rows.Row, j int, v cell.Value, dates cell.DateOrder) error {
	v = v.Parsed()
	if a := e.rules.Array; a != nil {
		if !v.IsNumber() {
			return diag.Errorf("feature %d: cannot read %s as a finite number", j+a.FirstIndex, quote.Text(v.Text()))
		}
		return a.encodeEntry(dst, j, v.Number())
	}
	if e.missing != nil && e.isMarkedMissing(v) {
		v = cell.Value{}
	}
	return e.inputs[j].encode(dst, v, dates)
}

// isMarkedMissing reports whether v is one of training's own marks for a missing cell.
func (e *Encoding) isMarkedMissing(v cell.Value) bool {
	if math.IsNaN(v.Number()) {
		v = cell.Text("NaN")
	}
	return slices.Contains(e.missing, v)
}
