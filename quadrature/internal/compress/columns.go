package compress

import (
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A column is the range of encoded features that stands for one cell of a raw row.
type column struct {
	from, to int
	levels   int // 0 unless it is a category
}

// columnsOf returns the columns of an encoding, in order.
func columnsOf(e *data.Encoding) []column {
	var columns []column
	next := 0
	add := func(features, levels int) {
		columns = append(columns, column{from: next, to: next + features, levels: levels})
		next += features
	}
	for _, input := range e.Inputs() {
		switch {
		case !input.Used():
		case input.Kind == "category":
			add(len(input.Categories), len(input.Categories))
		case input.Gap != 0:
			add(2, 0)
		default:
			add(1, 0)
		}
	}
	for next < e.Features() { // an array has no inputs
		add(1, 0)
	}
	return columns
}

// copyTo appends a row's entries in the column to a sparse row.
func (c column) copyTo(dst *data.Row, row data.Row) {
	at := c.from
	if row.Index != nil {
		at, _ = slices.BinarySearch(row.Index, int32(c.from))
	}
	for ; rows.ColumnAt(row, at) < c.to; at++ {
		rows.Push(dst, rows.ColumnAt(row, at), row.Values[at])
	}
}
