package report

import (
	"bytes"
	"encoding/csv"
	"io"

	"github.com/kernwright/kernwright/internal/format/formula"
)

// A csvText collects the records of every command that writes CSV.
type csvText struct {
	text    bytes.Buffer
	records *csv.Writer
}

func newCSV() *csvText {
	c := new(csvText)
	c.records = csv.NewWriter(&c.text)
	return c
}

// add appends a record. It guards each cell, in place, that a spreadsheet would run as a formula.
func (c *csvText) add(record []string) {
	if len(record) == 1 && record[0] == "" {
		c.records.Flush()
		c.text.WriteString("\"\"\n") // readers pass over an empty line
		return
	}
	for i, cell := range record {
		record[i] = formula.Guard(cell)
	}
	_ = c.records.Write(record) // which cannot fail, as it writes to memory
}

// writeTo writes the records in one call of w.
func (c *csvText) writeTo(w io.Writer) error {
	c.records.Flush()
	_, err := c.text.WriteTo(w)
	return err
}
