package dataset

import (
	"cmp"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/table"
)

// Places number the rows as their file does: by line, or else by row from 1. In
// the zero value, row i has the number i+1.
type Places struct {
	AreLines bool
	runs     []run
}

// A run starts rows whose numbers follow one another.
type run struct{ row, number int }

// Add gives a row its number, and those after it the numbers that follow. Rows must be added in order.
func (p *Places) Add(row, number int) {
	if len(p.runs) > 0 {
		last := p.runs[len(p.runs)-1]
		if number-last.number == row-last.row {
			return
		}
	}
	p.runs = append(p.runs, run{row: row, number: number})
}

// AddLines numbers the rows from first on by the lines that were added to another, if any were.
func (p *Places) AddLines(first int, lines Places) {
	for _, r := range lines.runs {
		p.AreLines = true
		p.Add(first+r.row, r.number)
	}
}

// Number returns a row's number.
func (p *Places) Number(row int) int {
	after, _ := slices.BinarySearchFunc(p.runs, row+1, func(r run, row int) int { return cmp.Compare(r.row, row) })
	if after == 0 {
		return row + 1
	}
	r := p.runs[after-1]
	return r.number + row - r.row
}

func (p *Places) pick(indices []int) Places {
	picked := Places{AreLines: p.AreLines}
	for i, row := range indices {
		picked.Add(i, p.Number(row))
	}
	return picked
}

// Place says where row i came from.
func (d *Dataset) Place(i int) diag.Place {
	if d.Places.AreLines {
		return diag.Place{File: d.Source, Line: d.Places.Number(i)}
	}
	return diag.Place{File: d.Source, Row: d.Places.Number(i)}
}

// CellPlace says where a column's cell in row i came from.
func (d *Dataset) CellPlace(i int, c *table.Column) diag.Place {
	place := d.Place(i)
	place.Column = c.Title()
	return place
}

// HeaderPlace says where the names of the columns came from.
func (d *Dataset) HeaderPlace() diag.Place { return diag.Place{File: d.Source, Line: d.HeaderLine} }

// FilePlace is the place of the dataset as a whole.
func (d *Dataset) FilePlace() diag.Place { return diag.Place{File: d.Source} }

// Errorf returns an error about the dataset as a whole.
func (d *Dataset) Errorf(format string, args ...any) *diag.Error {
	return diag.Errorf(format, args...).At(d.FilePlace())
}
