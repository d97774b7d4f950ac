// Package tabulartest shows tests what a [tabular.Reader] hands on.
package tabulartest

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// A Table is a [tabular.Consumer] that keeps everything.
type Table struct {
	Declared []tabular.Column
	// Rows has each cell as a number, a quoted text, a quoted text after ! for a fault, or _ for null.
	Rows [][]string

	ignore []string
}

// Read reads a file, and wants all its columns but those named.
func Read(read tabular.Reader, file []byte, ignore ...string) (*Table, error) {
	t := &Table{ignore: ignore}
	return t, read(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), "", t)
}

// Columns implements [tabular.Consumer].
func (t *Table) Columns(columns []tabular.Column) (wanted []bool, err error) {
	t.Declared = columns
	for _, c := range columns {
		wanted = append(wanted, !slices.Contains(t.ignore, c.Name))
	}
	return wanted, nil
}

// Row implements [tabular.Consumer].
func (t *Table) Row(_ int, cells []tabular.Cell) error {
	var row []string
	for _, c := range cells {
		row = append(row, show(c))
	}
	t.Rows = append(t.Rows, row)
	return nil
}

// Epoch implements [tabular.Consumer].
func (*Table) Epoch(float64) {}

// Note implements [tabular.Consumer].
func (*Table) Note(diag.Note) {}

// String returns the rows, with a bar between them.
func (t *Table) String() string {
	var rows []string
	for _, row := range t.Rows {
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.Join(rows, " | ")
}

func show(c tabular.Cell) string {
	switch {
	case c.Fault() != nil:
		return "!" + strconv.Quote(c.Text)
	case c.IsNumber():
		return cmp.Or(c.Text, strconv.FormatFloat(c.Number, 'f', -1, 64))
	case c.Text == "":
		return "_"
	default:
		return strconv.Quote(c.Text)
	}
}
