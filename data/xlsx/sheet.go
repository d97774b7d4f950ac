package xlsx

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

// A sheet is held whole, because its merged ranges come after its cells.
type sheet struct {
	workbook *workbook
	// rows holds the cells that are not blank, in the rows that have any.
	rows [][]placedCell
	// merged gives the last cell of each merged range, by its first.
	merged map[position]position
	// isFilled is true of the columns that have a cell in rows.
	isFilled [maxColumns + 1]bool

	last position // that has been decoded
	// A writer that computes nothing may store 0 as every formula's result. So in a
	// stale workbook, zeros are believed only in a column that has other results.
	zeros      []zeroResult
	hasResults [maxColumns + 1]bool
}

type placedCell struct {
	at    position
	value tabular.Cell
}

// A zeroResult is a formula whose stored result is 0.
type zeroResult struct {
	row, index int // in the sheet's rows
	formula    string
}

func (w *workbook) readSheet(entry sheetEntry) (*sheet, error) {
	s := &sheet{workbook: w, merged: map[position]position{}}
	worksheet := struct {
		Rows   element[rawRow]   `xml:"sheetData>row"`
		Merged element[rawRange] `xml:"mergeCells>mergeCell"`
	}{Rows: s.addRow, Merged: s.addRange}
	if err := w.archive.decode(w.parts[entry.Relationship], &worksheet); err != nil {
		return nil, err
	}
	for _, zero := range s.zeros {
		c := &s.rows[zero.row][zero.index]
		if !s.hasResults[c.at.column] {
			c.value = uncomputed(zero.formula, c.at)
		}
	}
	return s, nil
}

// An element is a function that takes each of a repeated XML element as it is decoded.
type element[T any] func(T) error

// UnmarshalXML implements [xml.Unmarshaler].
func (take element[T]) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	var decoded T
	if err := decoder.DecodeElement(&decoded, &start); err != nil {
		return err
	}
	return take(decoded)
}

type rawRow struct {
	Number int       `xml:"r,attr"`
	Cells  []rawCell `xml:"c"`
}

func (s *sheet) addRow(raw rawRow) error {
	number := cmp.Or(raw.Number, s.last.row+1)
	if number <= s.last.row {
		return fmt.Errorf("row %d is out of order", number)
	}
	s.last = position{row: number}
	var row []placedCell
	for _, c := range raw.Cells {
		at, err := s.advance(c.Reference)
		if err != nil {
			return err
		}
		value, err := s.workbook.value(c, at)
		if err != nil {
			return err
		}
		if c.Formula != nil && s.workbook.isStale() {
			if value == tabular.Number(0) {
				s.zeros = append(s.zeros, zeroResult{row: len(s.rows), index: len(row), formula: *c.Formula})
			} else {
				s.hasResults[at.column] = true
			}
		}
		if value != (tabular.Cell{}) {
			row = append(row, placedCell{at: at, value: value})
			s.isFilled[at.column] = true
		}
	}
	if len(row) > 0 {
		s.rows = append(s.rows, row)
	}
	return nil
}

// advance returns the position of the next cell. One without a reference is beside the last.
func (s *sheet) advance(reference string) (position, error) {
	if reference == "" {
		reference = position{row: s.last.row, column: s.last.column + 1}.String()
	}
	at, err := parsePosition(reference)
	if err != nil {
		return at, err
	}
	if !at.isAfter(s.last) {
		return at, fmt.Errorf("cell %v is out of order", at)
	}
	s.last = at
	return at, nil
}

type rawRange struct {
	Reference string `xml:"ref,attr"`
}

func (s *sheet) addRange(raw rawRange) error {
	from, to, _ := strings.Cut(raw.Reference, ":")
	first, firstErr := parsePosition(from)
	last, lastErr := parsePosition(cmp.Or(to, from))
	s.merged[first] = last
	return cmp.Or(firstErr, lastErr)
}
