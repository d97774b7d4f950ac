// Package parquet lets package data read Parquet files. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
package parquet

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

func init() { tabular.Parquet = read }

// A field is one of the file's columns, and where it goes in a row.
type field struct {
	column   *parquet.Column
	name     string
	position int
	convert  converter // nil if it is not wanted
}

func read(source *io.SectionReader, _ string, to tabular.Consumer) error {
	file, err := open(source)
	if err != nil {
		return err
	}
	fields := leaves(file.Root())
	wanted, err := to.Columns(arrange(fields, indexColumns(file)))
	if err != nil {
		return err
	}
	// The library's own types leave out float16, so that comes from the schema's leaves.
	declared := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool {
		return !e.Type.Valid
	})
	for j, f := range fields {
		if !wanted[f.position] {
			continue
		}
		if f.column.MaxRepetitionLevel() > 0 {
			return diag.Errorf("column %q holds lists", f.name).
				Advise("spread them over columns").
				Advise("pass %v", diag.Ignore.To(f.name))
		}
		f.convert = converterFor(f.column.Type(), declared[j].LogicalType.Value)
	}
	for _, group := range file.RowGroups() {
		if err := readGroup(group, fields, to); err != nil {
			return err
		}
	}
	return nil
}

func leaves(c *parquet.Column) []*field {
	if c.Leaf() {
		name := strings.Join(c.Path(), ".")
		name = strings.TrimSuffix(name, ".list.element")
		name = strings.TrimSuffix(name, ".list.item")
		return []*field{{column: c, name: name}}
	}
	var found []*field
	for _, child := range c.Columns() {
		found = append(found, leaves(child)...)
	}
	return found
}

// indexColumns returns the names of the columns that hold a pandas index.
func indexColumns(file *parquet.File) []string {
	var pandas struct {
		Index []string `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &pandas) != nil {
		return nil // another program wrote the file, or the index is a range, which takes no column
	}
	return pandas.Index
}

// arrange gives the fields their positions, and returns their names in that order.
// An index goes first, as it does in CSV, so that it is not taken for the target.
func arrange(fields []*field, index []string) (columns []tabular.Column) {
	for _, inIndex := range []bool{true, false} {
		for _, f := range fields {
			if slices.Contains(index, f.name) == inIndex {
				f.position = len(columns)
				columns = append(columns, tabular.Column{Name: f.name, RowIndex: inIndex})
			}
		}
	}
	return columns
}

func readGroup(group parquet.RowGroup, fields []*field, to tabular.Consumer) error {
	const cellsAtATime = 1 << 14
	rows := group.Rows()
	defer rows.Close()
	buffer := make([]parquet.Row, 1+cellsAtATime/len(fields))
	cells := make([]tabular.Cell, len(fields))
	for left := group.NumRows(); left > 0; {
		n, err := rows.ReadRows(buffer)
		left -= int64(n)
		finished := left == 0 && errors.Is(err, io.EOF)
		if err != nil && !finished || n == 0 {
			return damaged(cmp.Or(err, io.ErrNoProgress))
		}
		for _, row := range buffer[:n] {
			convertRow(cells, row, fields)
			if err := to.Row(0, cells); err != nil {
				return err
			}
		}
	}
	return nil
}

func convertRow(cells []tabular.Cell, row parquet.Row, fields []*field) {
	clear(cells)
	for _, v := range row {
		if f := fields[v.Column()]; f.convert != nil && !v.IsNull() {
			cells[f.position] = f.convert(v)
		}
	}
}
