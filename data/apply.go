package data

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// Apply encodes the rows of d. Columns are matched by name, in any order, or by
// position where either side has no names. The notes report what a user should
// know, such as categories that training never saw.
func (e *Encoding) Apply(d *Dataset) (x *Matrix, notes diag.Notes, err error) {
	switch {
	case d == nil || d.rows == 0:
		return nil, nil, errNoRows
	case d.array == nil:
		return e.applyToTable(d)
	case e.rules.Array == nil:
		return e.applyTableRulesToArray(d)
	default:
		return e.applyToArray(d)
	}
}

func (e *Encoding) applyToTable(d *Dataset) (*Matrix, diag.Notes, error) {
	m, err := e.match(d)
	if err != nil {
		return nil, nil, err
	}
	notes, orders := m.notes, make([]DateOrder, len(m.inputs))
	for j, r := range e.inputs {
		if r.Role == dateRole {
			// Training's order comes before the file's own, which one batch may show and another not.
			if orders[j] = cmp.Or(d.options.Dates, r.Dates); orders[j] == AutoDates {
				orders[j] = dateOrder(d, m.inputs[j])
			}
		}
		if r.Role != unusedRole && d.rows >= 10 && len(m.inputs[j].distinct(0)) == 0 {
			notes = append(notes, d.warning("column %q has no values; if it holds formulas, open and save the workbook", r.Name))
		}
		if unseen := e.unseen(r, m.inputs[j]); unseen != nil {
			notes = append(notes, d.warning("column %q: training never saw %s, which count as missing", r.Name, list(unseen)))
		}
	}
	cells := d.columns[0].book
	warned := false
	x, err := build(d, e.features, len(m.inputs)*d.rows, func(dst *Row, i int) error {
		rows.Clear(dst)
		empty := len(m.inputs) > 1
		at, row := cells.ends.Find(i)
		p := &cells.pages[at]
		for j, c := range m.inputs {
			if c == nil {
				continue
			}
			v := cells.value(p, p.cells[c.index*p.stride+row])
			if err := e.encodeCell(dst, j, v, orders[j]); err != nil {
				return err
			}
			empty = empty && (v.missing() || e.rules.Array == nil && e.inputs[j].Role == unusedRole)
		}
		if empty && !warned {
			notes, warned = append(notes, diag.Warnf("%s: every feature of this row is missing", d.Place(i))), true
		}
		return nil
	})
	return x, notes, err
}

// unseen lists the values of a column of categories or booleans that mean nothing to its rule.
func (e *Encoding) unseen(r *columnRule, c *column) (unseen []string) {
	if r.Role != categoryRole && r.Role != booleanRole {
		return nil
	}
	for _, v := range c.distinct(math.MaxInt) {
		_, level := r.level[v]
		if _, boolean := readBoolean(v); !level && (!boolean || r.Role != booleanRole) && !e.isMissing(v) {
			unseen = append(unseen, v.String())
		}
	}
	slices.Sort(unseen)
	return unseen
}

func (e *Encoding) applyTableRulesToArray(d *Dataset) (*Matrix, diag.Notes, error) {
	_, width := d.array.Dims()
	// LIBSVM text may end before its last columns, where those are 0.
	if width > len(e.inputs) || width < len(e.inputs) && d.kind != indexed || d.firstIndex == 0 {
		return nil, nil, d.errorf("%d features by position, but the model takes the %d columns %s", width, len(e.inputs), e.listInputs())
	}
	var buffer []float64
	full := make([]float64, len(e.inputs))
	x, err := build(d, e.features, len(full)*d.rows, func(dst *Row, i int) error {
		clear(full)
		for j, v := range d.array.view(i, &buffer).All() {
			full[j] = v
		}
		return e.encodeNumbers(dst, Row{Values: full})
	})
	return x, nil, err
}

func (e *Encoding) applyToArray(d *Dataset) (x *Matrix, notes diag.Notes, err error) {
	a := e.rules.Array
	_, width := d.array.Dims()
	shift := 0
	if d.kind == indexed {
		shift = d.firstIndex - a.FirstIndex
	}
	extra := shift < 0 || width+shift > a.Width
	switch {
	case extra && !a.Indexed, d.kind != indexed && width != a.Width:
		return nil, nil, d.errorf("%d features, but the model takes %d", width+max(shift, 0), a.Width)
	case width+shift > maxColumns || shift < 0 && max(width+shift, a.Width) == maxColumns:
		return nil, nil, d.errorf("with the model's features, these make more than %d columns", maxColumns)
	case extra && a.DropOthers:
		notes = append(notes, d.warning("has features outside the range file's %d to %d; they are dropped, as svm-scale drops them", a.FirstIndex, a.FirstIndex+a.Width-1))
	case extra && !a.Partial:
		notes = append(notes, d.warning("has features outside training's %d to %d; they still add to distances", a.FirstIndex, a.FirstIndex+a.Width-1))
	}

	held, _ := d.array.(numberArray)
	m := held.Matrix
	if m != nil && shift == 0 && len(a.Scalers) == 0 {
		return m, notes, nil
	}
	if shift == 0 && width == len(a.Scalers) && len(a.Index) == 0 && (m == nil || !m.Sparse()) {
		x, err = a.scaleDense(d)
		return x, notes, err
	}

	// An index 0 that training never saw moves past all other columns.
	columns, entries := max(width+shift, a.Width), width*d.rows
	spare := columns
	if shift < 0 {
		columns++
	}
	if m != nil {
		entries = rows.Entries(m)
	}
	entries += len(a.shifted) * d.rows // shifting fills in the zeros
	var buffer []float64
	moved := Row{Index: []int32{}}
	x, err = build(d, columns, entries, func(dst *Row, i int) error {
		rows.Clear(&moved)
		var zeroth float64
		for j, v := range d.array.view(i, &buffer).All() {
			if j+shift < 0 {
				zeroth = v
			} else {
				rows.Push(&moved, j+shift, v)
			}
		}
		rows.Push(&moved, spare, zeroth)
		rows.Clear(dst)
		return a.encode(dst, moved)
	})
	return x, notes, err
}

// scaleDense is the short way for the largest inputs: dense rows with a scaler
// for every column.
func (a *arrayRule) scaleDense(d *Dataset) (*Matrix, error) {
	values := make([]float64, d.rows*a.Width)
	var buffer []float64
	for i := range d.rows {
		dst := values[i*a.Width:][:a.Width]
		for j, v := range d.array.view(i, &buffer).Values {
			dst[j] = a.Scalers[j].Apply(v)
		}
		if j := slices.IndexFunc(dst, func(z float64) bool { return !number.Finite(z) }); j >= 0 {
			return nil, d.errorAt(i, "feature %d is not finite once scaled", j+a.FirstIndex)
		}
	}
	return rows.Dense(d.rows, a.Width, values), nil
}

// build collects the encoded rows of d, which have at most the given entries.
func build(d *Dataset, columns, entries int, encode func(dst *Row, i int) error) (*Matrix, error) {
	b := rows.NewBuilder(d.rows, columns, entries, rows.WorthSparse(d.rows, columns, entries))
	var row Row
	for i := range d.rows {
		if err := encode(&row, i); err != nil {
			return nil, d.errorAt(i, "%w", err)
		}
		b.Add(row)
	}
	return b.Matrix(), nil
}
