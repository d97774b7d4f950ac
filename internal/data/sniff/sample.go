// Package sniff guesses, from the first records of a table, what its file leaves
// unsaid: the delimiter, the decimal mark, and which rows are titles or a header.
package sniff

import (
	"bytes"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/delimited"
)

const (
	// SampleRecords is the most records in a sample.
	SampleRecords = 200
	// A sample ends once it is past sampleCells, if it has FewestRecords.
	sampleCells = 50_000
	// FewestRecords is what a guess at a header needs: that, and two rows.
	FewestRecords = 3
)

// A Head is the start of a text.
type Head struct {
	Text []byte
	// Whole is set if that is all of it.
	Whole bool
}

// A Record is a row of a sample.
type Record struct {
	// Fields have been through [cell.Clean].
	Fields []string
	Line   int
	// Offset is where the record starts in the text.
	Offset int
}

// Filled returns the number of fields up to the last that is not blank.
func (r Record) Filled() int {
	n := len(r.Fields)
	for n > 0 && r.Fields[n-1] == "" {
		n--
	}
	return n
}

// Sample returns the first records that are not blank. With an error, it returns
// those before the one that cannot be read.
func (h Head) Sample(delimiter byte) ([]Record, error) {
	var text []byte
	if h.Whole {
		text = append(bytes.Clone(h.Text), '\n')
	} else {
		text = h.Text[:delimited.WholeRecords(h.Text, delimiter)]
	}
	scanner := delimited.NewScanner(text, 1, delimiter)
	var records []Record
	cells := 0
	for scanner.More() && len(records) < SampleRecords && (cells < sampleCells || len(records) < FewestRecords) {
		r, err := readRecord(scanner)
		if err != nil {
			return records, err
		}
		if len(r.Fields) > rows.MaxDenseColumns {
			return append(records, r), nil // for the caller to refuse
		}
		if r.Filled() > 0 {
			records = append(records, r)
			cells += len(r.Fields)
		}
	}
	return records, nil
}

// readRecord stops short in a record that is too wide for a table.
func readRecord(scanner *delimited.Scanner) (Record, error) {
	r := Record{Line: scanner.Line(), Offset: scanner.Offset()}
	for {
		field, last, err := scanner.Field()
		if err != nil {
			return r, err
		}
		r.Fields = append(r.Fields, cell.Clean(string(field)))
		if last || len(r.Fields) > rows.MaxDenseColumns {
			return r, nil
		}
	}
}

// usualWidth returns the most common number of fields; in a tie, the first to get there.
func usualWidth(records []Record) int {
	counts := map[int]int{}
	usual := len(records[0].Fields)
	for _, r := range records {
		width := len(r.Fields)
		counts[width]++
		if counts[width] > counts[usual] {
			usual = width
		}
	}
	return usual
}

func countRecords(records []Record, counts func(Record) bool) int {
	n := 0
	for _, r := range records {
		if counts(r) {
			n++
		}
	}
	return n
}

func (r Record) hasNumber(notation cell.Notation) bool {
	return slices.ContainsFunc(r.Fields, func(field string) bool { return notation.Parse(field).IsNumber() })
}
