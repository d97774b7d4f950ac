package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
func (d *Dataset) Place(i int) string {
	if d.places.lines {
		return fmt.Sprintf("%s:%d", d.source, d.places.number(i))
	}
	return fmt.Sprintf("%s: row %d", d.source, d.places.number(i))
}

var errNoRows = errors.New("the dataset has no rows")

// A placedError already names its file.
type placedError struct {
	place string
	err   error
}

func (e placedError) Error() string { return e.place + ": " + e.err.Error() }
func (e placedError) Unwrap() error { return e.err }

func (d *Dataset) errorf(format string, args ...any) error {
	return placedError{d.source, fmt.Errorf(format, args...)}
}

func (d *Dataset) errorAt(row int, format string, args ...any) error {
	return placedError{d.Place(row), fmt.Errorf(format, args...)}
}

// errorOnLine takes 0 for no line.
func (d *Dataset) errorOnLine(line int, format string, args ...any) error {
	if line == 0 {
		return d.errorf(format, args...)
	}
	return placedError{fmt.Sprintf("%s:%d", d.source, line), fmt.Errorf(format, args...)}
}
