// Package tabular joins package data to the readers that register on import, so
// that a program links only the formats that it wants.
package tabular

import (
	"io"
	"strings"
	"time"
)

// A Cell is a number, a text, or empty.
type Cell struct {
	Text     string
	Number   float64
	IsNumber bool
}

// Date returns the cell for an instant, in ISO 8601 and UTC.
func Date(t time.Time) Cell {
	return Cell{Text: strings.TrimSuffix(t.UTC().Format("2006-01-02T15:04:05.999999999"), "T00:00:00")}
}

// A Sink receives a table.
type Sink struct {
	// Columns gets the names before any row, if the format has them. It returns
	// whether each column is wanted; the others may be left empty.
	Columns func(names []string) (wanted []bool, err error)
	// Row gets each row, with its line in a sheet or else 0. It does not keep the cells.
	Row func(line int, cells []Cell) error
	// Note gets a guess that the user should see.
	Note func(text string)
}

// A Reader reads one file into a sink. Sheet may be empty.
type Reader func(file *io.SectionReader, sheet string, sink Sink) error

// The readers are nil until their packages are imported.
var (
	Parquet Reader
	XLSX    Reader
)

// MaxUnpacked is the most bytes that a compressed file of the given size may expand to.
func MaxUnpacked(size int64) int64 { return max(256<<20, 400*size) }
