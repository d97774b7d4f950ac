// Package tabular is the seam between reading and the formats whose cells have
// types. Such a format is a package that sets its [Reader] on import, so that a
// program links only the formats that it wants.
package tabular

import (
	"io"
	"strings"
	"time"

	"github.com/kernwright/kernwright/diag"
)

// A Cell is a number, a text, or, as the zero value, empty.
type Cell struct {
	Text     string
	Number   float64
	IsNumber bool
}

// Number returns the cell for a number.
func Number(x float64) Cell { return Cell{Number: x, IsNumber: true} }

// Text returns the cell for a text.
func Text(s string) Cell { return Cell{Text: s} }

// Date returns the cell for an instant, in ISO 8601 and UTC.
func Date(t time.Time) Cell {
	return Text(strings.TrimSuffix(t.UTC().Format("2006-01-02T15:04:05.999999999"), "T00:00:00"))
}

// A Consumer receives a table.
type Consumer interface {
	// Columns takes the names before any row, if the format has them. It returns
	// whether each column is wanted; the others may be left empty.
	Columns(names []string) (wanted []bool, err error)
	// Row takes a row, with its line in a sheet or else 0. It does not keep the cells.
	Row(line int, cells []Cell) error
	// Note takes a guess that the user should see.
	Note(note diag.Note)
}

// A Reader hands one file's table to a consumer. The sheet may be empty.
type Reader func(file *io.SectionReader, sheet string, to Consumer) error

// The readers are nil until their packages are imported.
var (
	Parquet Reader
	XLSX    Reader
)
