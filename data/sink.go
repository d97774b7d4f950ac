package data

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

// A sink turns rows of cells into pieces.
type sink struct {
	*reader
	sample   []record // a sheet's first rows, until its layout is known
	margin   int      // empty columns to the left of a sheet's table
	w        *pageWriter
	next     piece // whose page w is writing
	line     int   // of the last row
	emitting bool
}

func (s *sink) named(names []string) (wanted []bool, err error) {
	err = s.setColumns(names, true)
	for _, c := range s.columns {
		wanted = append(wanted, c.use&ignored == 0)
	}
	return wanted, err
}

func (s *sink) row(line int, cells []tabular.Cell) error {
	if s.columns == nil {
		r := record{line: line}
		for _, cell := range cells {
			r.fields = append(r.fields, clean(cellValue(cell).String()))
		}
		if r.filled() > 0 {
			s.sample = append(s.sample, r)
		}
		if len(s.sample) < sampleRecords {
			return nil
		}
		return s.arrange()
	}
	if slices.ContainsFunc(cells[:min(s.margin, len(cells))], func(c tabular.Cell) bool { return c != tabular.Cell{} }) {
		return s.errorOnLine(line, "the row has a cell to the left of the table")
	}
	if cells = cells[min(s.margin, len(cells)):]; len(cells) > len(s.columns) {
		return s.errorOnLine(line, "the row has %d cells, but the table has %d columns", len(cells), len(s.columns))
	}
	if s.w == nil {
		s.w = newPageWriter(s.columns, 16+pageCells/len(s.columns))
	}
	for j := range s.columns {
		var cell tabular.Cell
		if j < len(cells) {
			cell = cells[j]
		}
		if n := (notation{s.options.Decimal, true}); n.point != 0 && cell.Text != "" && !Text(cell.Text).isNumber {
			setText(s.w, j, cell.Text, n) // a number that was typed as text
		} else {
			s.w.setValue(j, cellValue(cell))
		}
	}
	if line > 0 {
		s.next.lines.add(s.w.rows, line)
		for s.line++; s.line > 1 && s.line < line; s.line++ {
			s.next.skip(s.line)
		}
		s.line = line
	}
	if s.w.rows++; s.w.full() {
		return s.flush()
	}
	return nil
}

// cellValue leaves text as it is written, for a page to interpret.
func cellValue(c tabular.Cell) Value { return Value{c.Number, c.Text, c.IsNumber} }

// arrange finds the table in a sheet's first rows, and takes in those that hold data.
func (s *sink) arrange() error {
	if s.columns != nil || len(s.sample) == 0 {
		return nil
	}
	width, margin := 0, math.MaxInt
	for _, r := range s.sample {
		width, margin = max(width, len(r.fields)), min(margin, slices.IndexFunc(r.fields, func(field string) bool { return field != "" }))
	}
	for i, r := range s.sample {
		s.sample[i].fields = append(r.fields, make([]string, width-len(r.fields))...)[margin:]
	}
	_, rows, err := s.reader.arrange(s.sample, plainNotation, false)
	for i := 0; err == nil && i < len(rows); i++ {
		cells := make([]tabular.Cell, rows[i].filled())
		for j := range cells {
			cells[j].Text = rows[i].fields[j]
		}
		err = s.row(rows[i].line, cells)
	}
	s.margin = margin
	return err
}

func (s *sink) flush() error {
	if s.w == nil {
		return nil
	}
	p := s.next
	p.rows, p.page = s.w.rows, s.w.page
	s.w, s.next, s.emitting = nil, piece{}, true
	err := s.emit(p)
	s.emitting = false
	return err
}
