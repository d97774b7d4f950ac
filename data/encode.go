package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// An Encoder encodes one raw row at a time, for one goroutine at a time. A row
// that it returns is sparse, and valid until the next call. It does not allocate,
// except for a row with more entries than any before.
type Encoder struct {
	encoding *Encoding
	row      Row
}

// NewEncoder returns an encoder for single rows. [Encoding.Apply] takes many at once.
func (e *Encoding) NewEncoder() *Encoder {
	entries := min(e.features, max(len(e.inputs), 1<<14))
	return &Encoder{e, Row{Index: make([]int32, 0, entries), Values: make([]float64, 0, entries)}}
}

// Encode encodes a row whose cells follow [Encoding.Inputs]. An unseen category
// counts as missing.
func (c *Encoder) Encode(raw []Value) (Row, error) {
	if err := c.encoding.checkWidth(len(raw)); err != nil {
		return Row{}, err
	}
	rows.Clear(&c.row)
	for j, v := range raw {
		if err := c.encoding.encodeCell(&c.row, j, v, AutoDates); err != nil {
			return Row{}, err
		}
	}
	return c.row, nil
}

// EncodeNumbers is Encode for a row of numbers. The row may be sparse if the
// training rows were an array.
func (c *Encoder) EncodeNumbers(raw Row) (Row, error) {
	if err := c.encoding.encodeNumbers(&c.row, raw); err != nil {
		return Row{}, err
	}
	return c.row, nil
}

func (e *Encoding) encodeNumbers(dst *Row, raw Row) error {
	a := e.rules.Array
	var err error
	switch {
	case raw.Index == nil:
		err = e.checkWidth(len(raw.Values))
	case a == nil:
		err = errors.New("the model was trained on a table, so it takes no sparse rows")
	}
	if err != nil {
		return err
	}
	rows.Clear(dst)
	if a == nil {
		for j, x := range raw.Values {
			if err := e.encodeCell(dst, j, Number(x), AutoDates); err != nil {
				return err
			}
		}
		return nil
	}
	limit := a.Width
	if a.Indexed {
		limit = maxColumns
	}
	if err := rows.CheckRow(raw, limit); err != nil {
		return err
	}
	return a.encode(dst, raw)
}

func (e *Encoding) checkWidth(cells int) error {
	want := len(e.inputs)
	if a := e.rules.Array; a != nil {
		if want = a.Width; a.Indexed && cells > want {
			return nil
		}
	}
	if cells != want {
		return fmt.Errorf("the row has %d values, but the model takes %d", cells, want)
	}
	return nil
}

// encodeCell appends the features of input j. An order of dates overrides training's.
func (e *Encoding) encodeCell(dst *Row, j int, v Value, dates DateOrder) error {
	if a := e.rules.Array; a != nil {
		if !v.isNumber {
			return fmt.Errorf("feature %d: cannot read %s as a finite number", j+a.FirstIndex, clip(v.text))
		}
		return a.encodeEntry(dst, j, v.number)
	}
	r := e.inputs[j]
	if e.isMissing(v) {
		v = Value{}
	}
	switch r.Role {
	case unusedRole:
	case categoryRole:
		if k, seen := r.level[v]; seen {
			rows.Push(dst, r.feature+k, 1)
		}
	default:
		if dates == AutoDates {
			dates = r.Dates
		}
		x, ok := r.number(v, dates)
		if v.missing() && r.Required {
			return fmt.Errorf("column %q: the cell is missing, and the model has no value to fill it with; fill it first", r.Name)
		}
		if !ok && (v.missing() || r.Role == booleanRole) {
			x, ok = r.Fill, number.Finite(v.number)
		}
		z := r.Scaler.Apply(x)
		if !ok || !number.Finite(z) {
			return r.unreadable(v, false)
		}
		rows.Push(dst, r.feature, z)
	}
	return nil
}

// isMissing reports whether v is one of training's own marks for a missing cell.
func (e *Encoding) isMissing(v Value) bool {
	if e.missing == nil {
		return false
	}
	if math.IsNaN(v.number) {
		v = Value{text: "NaN"}
	}
	return slices.Contains(e.missing, v)
}

// number reads a cell of a column that gives one feature.
func (r *columnRule) number(v Value, dates DateOrder) (x float64, ok bool) {
	switch r.Role {
	case booleanRole:
		return readBoolean(v)
	case dateRole:
		return readDate(v.text, dates)
	default:
		return v.number, v.isNumber
	}
}

// unreadable explains why a cell gives no number, and names the way out.
func (r *columnRule) unreadable(v Value, training bool) error {
	kind, advice := "finite number", "fix the cell"
	switch cell := v.String(); {
	case r.Role == dateRole && isDate(cell):
		return fmt.Errorf("column %q: cannot tell the day from the month in %s, or it contradicts other dates; pass --dates day-first or --dates month-first", r.Name, clip(cell))
	case r.Role == dateRole:
		kind = "date"
	case nonFinite(cell) || !strings.ContainsAny(cell, "0123456789") && len(cell) <= 8:
		advice += ", or pass --missing " + cell + " if it stands for a missing one,"
	case decoratedNumber().MatchString(cell) && strings.Trim(cell, "+-0123456789.,") == "":
		advice += ", or name the decimal mark with --decimal,"
	}
	if training {
		advice += " or pass --ignore " + r.Name
	}
	return fmt.Errorf("column %q: cannot read %s as a %s; %s", r.Name, clip(v.String()), kind, strings.TrimSuffix(advice, ","))
}
