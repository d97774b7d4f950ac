package data

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kernwright/kernwright/diag"
)

// places say where rows came from: their lines, or else their numbers from 1.
// With no runs, row i has the number i+1.
type places struct {
	lines bool
	runs  []run
}

// A run starts rows whose numbers follow one another.
type run struct{ row, number int }

func (p *places) add(row, number int) {
	if last := len(p.runs) - 1; last < 0 || p.runs[last].number-p.runs[last].row != number-row {
		p.runs = append(p.runs, run{row, number})
	}
}

func (p *places) number(row int) int {
	after, _ := slices.BinarySearchFunc(p.runs, row+1, func(r run, row int) int { return cmp.Compare(r.row, row) })
	if after == 0 {
		return row + 1
	}
	return p.runs[after-1].number + row - p.runs[after-1].row
}

func (p *places) pick(rows []int) places {
	picked := places{lines: p.lines}
	for i, row := range rows {
		picked.add(i, p.number(row))
	}
	return picked
}

// Place says where row i came from, as in "prices.csv:17" or "images.npy: row 17".
func (d *Dataset) Place(i int) string { return d.PlaceOf(i).String() }

// PlaceOf says where row i came from.
func (d *Dataset) PlaceOf(i int) diag.Place {
	if d.places.lines {
		return diag.Place{File: d.source, Line: d.places.number(i)}
	}
	return diag.Place{File: d.source, Row: d.places.number(i)}
}

var errNoRows = errors.New("the dataset has no rows")

func (d *Dataset) errorf(format string, args ...any) error { return d.errorOnLine(0, format, args...) }

func (d *Dataset) errorAt(row int, format string, args ...any) error {
	return diag.Errorf(format, args...).At(d.PlaceOf(row))
}

// errorOnLine takes 0 for no line.
func (d *Dataset) errorOnLine(line int, format string, args ...any) error {
	return diag.Errorf(format, args...).At(diag.Place{File: d.source, Line: line})
}
