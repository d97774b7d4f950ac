// Package parquet lets package data read Parquet files. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
package parquet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

func init() { tabular.Parquet = read }

// A field is one of the file's columns, and where it goes in a row.
type field struct {
	*parquet.Column
	name     string
	position int
	convert  converter // nil if it is not wanted
}

func read(source *io.SectionReader, _ string, sink tabular.Sink) error {
	file, err := open(source)
	if err != nil {
		return err
	}
	fields := leaves(file.Root())
	names := arrange(fields, indexColumns(file))
	wanted, err := sink.Columns(names)
	if err != nil {
		return err
	}
	// The library's own types leave out float16, so that comes from the schema.
	declared := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	for j, f := range fields {
		if wanted[f.position] && f.MaxRepetitionLevel() > 0 {
			return fmt.Errorf("column %q holds lists; spread them over columns, or pass --ignore %[1]s", f.name)
		} else if wanted[f.position] {
			f.convert = converterFor(f.Type(), declared[j].LogicalType.Value)
		}
	}
	for _, group := range file.RowGroups() {
		if err := readGroup(group, fields, sink); err != nil {
			return err
		}
	}
	return nil
}

func leaves(c *parquet.Column) (found []*field) {
	if c.Leaf() {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.Join(c.Path(), "."), ".list.element"), ".list.item")
		return []*field{{Column: c, name: name}}
	}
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
func arrange(fields []*field, index []string) (names []string) {
	for _, first := range []bool{true, false} {
		for _, f := range fields {
			if slices.Contains(index, f.name) == first {
				f.position, names = len(names), append(names, f.name)
			}
		}
	}
	return names
}

func readGroup(group parquet.RowGroup, fields []*field, sink tabular.Sink) error {
	rows := group.Rows()
	defer rows.Close()
	buffer, cells := make([]parquet.Row, 1+1<<14/len(fields)), make([]tabular.Cell, len(fields))
	for left := group.NumRows(); left > 0; {
		n, err := rows.ReadRows(buffer)
		if left -= int64(n); err != nil && (left != 0 || !errors.Is(err, io.EOF)) || n == 0 {
			return damaged(cmp.Or(err, io.ErrNoProgress))
		}
		for _, row := range buffer[:n] {
			clear(cells)
			for _, v := range row {
				if f := fields[v.Column()]; f.convert != nil && !v.IsNull() {
					cells[f.position] = f.convert(v)
				}
			}
			if err := sink.Row(0, cells); err != nil {
				return err
			}
		}
	}
	return nil
}
