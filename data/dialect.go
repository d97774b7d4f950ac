package data

import (
	"bytes"
	"slices"
	"strings"
)

// A record is a row of the sample from which a table's dialect and layout are guessed.
type record struct {
	fields []string // cleaned
	line   int
	// offset is where it starts in the text.
	offset int
}

// filled returns the number of fields up to the last that is not blank.
func (r record) filled() int {
	n := len(r.fields)
	for n > 0 && r.fields[n-1] == "" {
		n--
	}
	return n
}

// A sample has at most so many records, or just past so many cells.
const sampleRecords, sampleCells = 200, 50000

// sample returns the first records that are not blank, up to any that cannot be read.
func sample(in input, delimiter byte) (records []record, err error) {
	text := in.head[:wholeRecords(in.head, delimiter)]
	if in.whole {
		text = append(bytes.Clone(in.head), '\n')
	}
	s := scanner{text: text, delimiter: delimiter, line: 1}
	for cells := 0; s.more() && len(records) < sampleRecords && (cells < sampleCells || len(records) < 3); {
		r := record{line: s.line, offset: s.at}
		for last := false; !last; {
			var field []byte
			if field, last, err = s.field(); err != nil {
				return records, err
			}
			if r.fields = append(r.fields, clean(string(field))); len(r.fields) > maxDenseColumns {
				return append(records, r), nil // to be refused
			}
		}
		if r.filled() > 0 {
			records, cells = append(records, r), cells+len(r.fields)
		}
	}
	return records, nil
}

// guessDelimiter returns the delimiter that splits the most records. Commas and
// spaces lose a tie, since they also occur inside cells.
func guessDelimiter(in input) byte {
	best, most, total := byte(';'), 0, 0
	for _, delimiter := range []byte("\t;,| ") {
		if bytes.IndexByte(in.head, delimiter) < 0 {
			continue
		}
		records, _ := sample(in, delimiter) // an error only shortens the sample
		split := 0
		for _, r := range records {
			if len(r.fields) > 1 {
				split++
			}
		}
		if delimiter == ',' && isOneColumn(records) {
			continue
		}
		if delimiter == ' ' {
			n, _ := guessNotation(records, delimiter)
			// A title has spaces too, and so may the cells of a single column.
			if most > 0 && 2*most >= total && n.point != ',' || !spaceSeparated(records) {
				continue
			}
			// Without a header, "1,5 2,5" splits at its commas as well.
			if best == ',' && n.point == ',' {
				split++
			}
		}
		if split > most {
			best, most, total = delimiter, split, len(records)
		}
	}
	if most == 0 && bytes.IndexByte(in.head, ',') < 0 {
		return ','
	}
	return best
}

var commaNumber = newPattern(`^[-+]?\d+(,\d+)?$`)

// isOneColumn reports whether commas split only numbers, under a header of one name.
func isOneColumn(records []record) bool {
	return len(records) > 1 && len(records[0].fields) == 1 &&
		!slices.ContainsFunc(records[1:], func(r record) bool { return !commaNumber().MatchString(strings.Join(r.fields, ",")) })
}

// spaceSeparated reports whether most records split into as many words as one another.
func spaceSeparated(records []record) bool {
	if len(records) == 0 {
		return false
	}
	usual, agreeing := usualWidth(records), 0
	for _, r := range records {
		if len(r.fields) == usual {
			agreeing++
		}
	}
	return usual > 1 && 2*agreeing >= len(records)
}

// A mark is surely a decimal one if it follows the other mark, or if it does not
// stand as in 1,234.
var sureDecimals = map[byte]pattern{
	'.': newPattern(`^[-+]?(\d*\.(\d\d?|\d{4,})|(0?|\d{4,}|\d+([,' \x{a0}\x{202f}]\d{3})+)\.\d+)([eE][-+]?\d+)?$`),
	',': newPattern(`^[-+]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}|\d+([.' \x{a0}\x{202f}]\d{3})+),\d+)([eE][-+]?\d+)?$`),
}

var groupedByPoints = newPattern(`^[-+]?\d{1,3}(\.\d{3})+(,\d+|\.\d{3})$`)

// firstWith returns the first field that has a mark and matches, or "".
func firstWith(records []record, mark byte, matches func(string) bool) string {
	for _, r := range records {
		for _, field := range r.fields {
			if strings.IndexByte(field, mark) >= 0 && matches(field) {
				return field
			}
		}
	}
	return ""
}

// guessNotation leaves 1,234 as text, and so as an error, where nothing settles
// it. The same goes for 1.234 beside decimal commas. Where it takes 1.234 for a
// fraction without proof, and a thousand is plausible, it returns that cell.
func guessNotation(records []record, delimiter byte) (n notation, doubtful string) {
	points, commas := firstWith(records, '.', sureDecimals['.']().MatchString) != "", firstWith(records, ',', sureDecimals[',']().MatchString) != ""
	pointed := firstWith(records, '.', func(field string) bool { return Text(field).isNumber })
	switch {
	case points:
		return notation{'.', !commas}, ""
	case firstWith(records, '.', groupedByPoints().MatchString) != "" && (commas || delimiter == ';'):
		return notation{',', true}, ""
	case commas && pointed == "", delimiter == ';' && (commas || pointed == ""):
		return notation{point: ','}, ""
	case delimiter != ';':
		return plainNotation, ""
	}
	return plainNotation, pointed
}
