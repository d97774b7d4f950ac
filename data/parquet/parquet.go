// Package parquet lets package data read Parquet files. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

func init() { tabular.Parquet = read }

func read(source *io.SectionReader, _ string, to tabular.Consumer) error {
	file, err := open(source)
	if err != nil {
		return err
	}
	fields, err := fieldsOf(file)
	if err != nil {
		return err
	}
	t, err := newTable(fields, to)
	if err != nil {
		return err
	}
	for _, group := range file.RowGroups() {
		if err := t.readGroup(group); err != nil {
			return err
		}
	}
	return nil
}

// A table hands on the rows of some fields. The others are never decoded.
type table struct {
	to     tabular.Consumer
	fields []*field
	row    []tabular.Cell
	spans  [][]tabular.Cell // each field's cells in the row
	rows   int              // so far
}

func newTable(fields []*field, to tabular.Consumer) (*table, error) {
	var columns []tabular.Column
	width := 0
	for _, f := range fields {
		columns = append(columns, f.Column)
		width += max(1, f.Length)
	}
	isWanted, err := to.Columns(columns)
	if err != nil {
		return nil, err
	}
	t := &table{to: to, row: make([]tabular.Cell, width)}
	rest := t.row
	for j, f := range fields {
		span := rest[:max(1, f.Length)]
		rest = rest[len(span):]
		// A scalar that is no feature may still be copied out, or group the rows.
		if !isWanted[j] && (f.fault != nil || f.isList) {
			continue
		}
		if f.fault != nil {
			return nil, f.refuse(f.fault, 0)
		}
		t.fields = append(t.fields, f)
		t.spans = append(t.spans, span)
	}
	return t, nil
}

func (f *field) refuse(fault *diag.Error, row int) error {
	return fault.At(diag.Place{Row: row, Column: f.Name}).Advise("pass %v", diag.Ignore.To(f.Name))
}

func (t *table) readGroup(group parquet.RowGroup) error {
	cursors := make([]*cursor, len(t.fields))
	for j, f := range t.fields {
		cursors[j] = newCursor(f, group)
		defer cursors[j].values.Close()
	}
	for range group.NumRows() {
		if err := t.readRow(cursors); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) readRow(cursors []*cursor) error {
	t.rows++
	clear(t.row)
	for j, f := range t.fields {
		length, err := cursors[j].next(t.spans[j])
		if err != nil {
			return err
		}
		if f.isList && length != f.Length && length != nullList {
			unequal := diag.Errorf("a list of %d numbers, where the first has %d", length, f.Length)
			return f.refuse(unequal.Advise("make the lists equally long"), t.rows)
		}
	}
	return t.to.Row(0, t.row)
}
