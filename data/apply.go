package data

import (
	"fmt"
	"slices"
)

// Apply encodes the rows of d. Columns are matched by name, in any order, or by
// position where either side has no names. The notes report what a user should
// know, such as categories that training never saw.
func (e *Encoding) Apply(d *Dataset) (x *Matrix, notes []string, err error) {
	switch {
	case d.array == nil:
		return e.applyToTable(d)
	case e.rules.Array == nil:
		return e.applyTableRulesToArray(d)
	default:
		return e.applyToArray(d)
	}
}

func (e *Encoding) applyToTable(d *Dataset) (*Matrix, []string, error) {
	m, err := e.match(d)
	if err != nil {
		return nil, nil, err
	}
	cells := make([]Value, len(m.inputs))
	x, err := build(d, e.features, len(cells)*d.rows, func(dst *Row, i int) error {
		for j, c := range m.inputs {
			if c != nil {
				cells[j] = c.at(i)
			}
		}
		return e.Encode(dst, cells)
	})
	if err != nil {
		return nil, nil, err
	}
	notes := m.notes
	for j, r := range e.inputs {
		if r.Role != categoryRole {
			continue
		}
		var unseen []string
		for _, v := range m.inputs[j].distinct(d.rows) {
			if _, seen := r.level[v]; !seen {
				unseen = append(unseen, v.String())
			}
		}
		if len(unseen) > 0 {
			notes = append(notes, fmt.Sprintf("warning: %s: column %q: training never saw %s, which count as missing", d.source, r.Name, list(unseen)))
		}
	}
	return x, notes, nil
}

func (e *Encoding) applyTableRulesToArray(d *Dataset) (*Matrix, []string, error) {
	_, width := d.array.Dims()
	if width != len(e.inputs) || d.firstIndex == 0 {
		return nil, nil, d.errorf("%d features by position, but the model takes the %d columns %s", width, len(e.inputs), e.listInputs())
	}
	var buffer []float64
	dense := make([]float64, width)
	x, err := build(d, e.features, width*d.rows, func(dst *Row, i int) error {
		clear(dense)
		for j, v := range d.array.view(i, &buffer).All() {
			dense[j] = v
		}
		return e.EncodeNumbers(dst, Row{Values: dense})
	})
	return x, nil, err
}

func (e *Encoding) applyToArray(d *Dataset) (x *Matrix, notes []string, err error) {
	a := e.rules.Array
	_, width := d.array.Dims()
	shift := 0
	if d.lines != nil { // only a file's indices count from somewhere
		shift = d.firstIndex - a.FirstIndex
	}
	extra := shift < 0 || width+shift > a.Width
	switch {
	case extra && !a.Indexed, d.kind != indexed && width != a.Width:
		return nil, nil, d.errorf("%d features, but the model takes %d", width+max(shift, 0), a.Width)
	case width+shift > maxColumns || shift < 0 && max(width+shift, a.Width) == maxColumns:
		return nil, nil, d.errorf("with the model's features, these make more than %d columns", maxColumns)
	case extra:
		notes = append(notes, fmt.Sprintf("warning: %s: has features outside training's %d to %d; they still add to distances", d.source, a.FirstIndex, a.FirstIndex+a.Width-1))
	}

	m, _ := d.array.(*Matrix)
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
		entries = len(m.values)
	}
	if len(a.Index) == 0 {
		entries += len(a.Scalers) * d.rows // shifting fills in the zeros
	}
	var buffer []float64
	moved := Row{Index: []int32{}}
	x, err = build(d, columns, entries, func(dst *Row, i int) error {
		moved.reset()
		var zeroth float64
		for j, v := range d.array.view(i, &buffer).All() {
			if j+shift < 0 {
				zeroth = v
			} else {
				moved.push(j+shift, v)
			}
		}
		moved.push(spare, zeroth)
		dst.reset()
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
		if j := slices.IndexFunc(dst, func(z float64) bool { return !finite(z) }); j >= 0 {
			return nil, d.errorAt(i, "feature %d is not finite once scaled", j+a.FirstIndex)
		}
	}
	return &Matrix{rows: d.rows, columns: a.Width, values: values}, nil
}

// build collects the encoded rows of d, which have at most the given entries.
func build(d *Dataset, columns, entries int, encode func(dst *Row, i int) error) (*Matrix, error) {
	x := newMatrix(d.rows, columns, entries, worthSparse(d.rows, columns, entries))
	var row Row
	for i := range d.rows {
		if err := encode(&row, i); err != nil {
			return nil, d.errorAt(i, "%w", err)
		}
		x.add(row)
	}
	return x, nil
}
