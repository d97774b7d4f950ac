package sniff

import (
	"bytes"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/pattern"
)

// delimiters lists the candidates. Commas and spaces come last, and so lose a tie,
// since they also occur inside cells.
const delimiters = "\t;,| "

// Delimiter returns the delimiter that splits the most records.
func (h Head) Delimiter() byte {
	// If nothing splits, a semicolon leaves a single column's decimal commas alone.
	best := byte(';')
	bestSplit, bestTotal := 0, 0
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(h.Text, delimiter) < 0 {
			continue
		}
		records, _ := h.Sample(delimiter) // an error only shortens the sample
		split := countRecords(records, func(r Record) bool { return len(r.Fields) > 1 })
		if delimiter == ',' && isOneColumnOfDecimals(records) {
			continue
		}
		if delimiter == ' ' {
			notation, _ := Notation(records, delimiter)
			decimalCommas := notation.Point == ','
			// A title has spaces too, and so may the cells of a single column.
			anotherServes := bestSplit > 0 && 2*bestSplit >= bestTotal && !decimalCommas
			if anotherServes || !splitEvenly(records) {
				continue
			}
			// Without a header, "1,5 2,5" splits at its commas as well.
			if best == ',' && decimalCommas {
				split++
			}
		}
		if split > bestSplit {
			best = delimiter
			bestSplit, bestTotal = split, len(records)
		}
	}
	if bestSplit == 0 && bytes.IndexByte(h.Text, ',') < 0 {
		return ','
	}
	return best
}

// LabelDelimiter is [Head.Delimiter] for a file of one label a line, which may
// follow an index. A label may have spaces, bars and the like in it, so these split
// only if they split every line alike; spaces, only between quoted cells.
func (h Head) LabelDelimiter() byte {
	delimiter := h.Delimiter()
	records, err := h.Sample(delimiter)
	if err != nil || len(records) == 0 || delimiter == ' ' && h.Text[0] != '"' {
		return ','
	}
	width := len(records[len(records)-1].Fields)
	uneven := slices.ContainsFunc(records[1:], func(r Record) bool { return len(r.Fields) != width })
	if uneven || len(records[0].Fields) > width {
		return ','
	}
	return delimiter
}

var numberWithComma = pattern.Lazy{Expr: `^[-+]?\d+(,\d+)?$`}

// isOneColumnOfDecimals reports whether commas split only numbers, under a header of one name.
func isOneColumnOfDecimals(records []Record) bool {
	isOther := func(r Record) bool { return !numberWithComma.Match(strings.Join(r.Fields, ",")) }
	return len(records) > 1 && len(records[0].Fields) == 1 && !slices.ContainsFunc(records[1:], isOther)
}

// splitEvenly reports whether most records have the same number of fields, and more than one.
func splitEvenly(records []Record) bool {
	if len(records) == 0 {
		return false
	}
	usual := usualWidth(records)
	agreeing := countRecords(records, func(r Record) bool { return len(r.Fields) == usual })
	return usual > 1 && 2*agreeing >= len(records)
}
