package xlsx

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// emit hands on the rows. Each cell of a merged range takes the range's value, but
// a range makes no row or column of its own, so that its size costs nothing.
func (s *sheet) emit(to tabular.Consumer) error {
	top := slices.IndexFunc(s.rows, func(row []placedCell) bool { return len(row) > 1 })
	if top >= 0 && top+1 < len(s.rows) {
		if err := s.checkHeader(s.rows[top], s.rows[top+1]); err != nil {
			return err
		}
	}
	hasNumber := func(row []placedCell) bool {
		return slices.ContainsFunc(row, func(c placedCell) bool { return c.value.IsNumber() })
	}
	headings := max(top+1, slices.IndexFunc(s.rows, hasNumber))

	var current filledRow
	for i, row := range s.rows {
		current.moveTo(row[0].at.row)
		for _, c := range row {
			last := s.lastOf(c.at)
			// A heading or a footnote is merged sideways only to be centred.
			if !c.value.IsNumber() && (i < headings || len(row) == 1) {
				last.column = c.at.column
			}
			for j := c.at.column; j <= last.column && !current.has(j); j++ {
				if s.isFilled[j] {
					current.set(j, c.value, last.row)
				}
			}
		}
		if err := to.Row(current.number, current.cells); err != nil {
			return err
		}
	}
	return nil
}

// lastOf returns the end of the merged range that starts at a cell, or else that cell.
func (s *sheet) lastOf(first position) position {
	last := s.merged[first]
	return position{row: max(first.row, last.row), column: max(first.column, last.column)}
}

// A filledRow is a row in which a cell stays until its range ends. It never ends in a blank.
type filledRow struct {
	number   int
	cells    []tabular.Cell
	lastRows []int
}

func (r *filledRow) moveTo(number int) {
	r.number = number
	width := 0
	for j, last := range r.lastRows {
		if last < number {
			r.cells[j] = tabular.Cell{}
		} else {
			width = j + 1
		}
	}
	r.cells = r.cells[:width]
	r.lastRows = r.lastRows[:width]
}

func (r *filledRow) has(column int) bool {
	return column <= len(r.cells) && r.lastRows[column-1] >= r.number
}

func (r *filledRow) set(column int, value tabular.Cell, lastRow int) {
	for len(r.cells) < column {
		r.cells = append(r.cells, tabular.Cell{})
		r.lastRows = append(r.lastRows, 0)
	}
	r.cells[column-1] = value
	r.lastRows[column-1] = lastRow
}

// checkHeader refuses a first row that names groups of the columns below it. A
// single such name in a row that is mostly blank is only a title.
func (s *sheet) checkHeader(upper, lower []placedCell) error {
	var groups []placedCell
	for _, name := range upper {
		last := s.lastOf(name.at)
		isUnder := func(c placedCell) bool {
			return c.at.row == last.row+1 && c.at.column > name.at.column && c.at.column <= last.column
		}
		if !name.value.IsNumber() && last.column > name.at.column && slices.ContainsFunc(lower, isUnder) {
			groups = append(groups, name)
		}
	}
	if len(groups) == 0 || len(groups) == 1 && len(upper) < len(lower)-1 {
		return nil
	}
	name := groups[0]
	return diag.Errorf("the header has two rows: %q is merged over %v:%v", name.value.Text, name.at, s.lastOf(name.at)).
		At(diag.Place{Line: name.at.row}).
		Advise("give each column one name, in a single row")
}
