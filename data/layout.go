package data

import (
	"slices"
	"strings"
)

// A layout says where a table's data starts and how wide it is.
type layout struct {
	notation
	titles   int // records above the table
	header   bool
	rowNames bool // the header has no name for the first column, as R writes it
	width    int
	fields   int // in a record: more than width where every line ends in delimiters
}

// arrange guesses a table's layout from its first records, of which there is at
// least one, and makes its columns. It returns the records that hold data.
func (r *reader) arrange(records []record, n notation, rowNames bool) (layout, []record, error) {
	l := layout{notation: n}
	asked := r.options.Header
	if rowNames = rowNames && (asked == nil || *asked); !rowNames || !l.hasRowNames(records) {
		l.titles = l.countTitles(records, asked == nil || *asked)
	}
	if l.titles > 0 && (asked == nil || *asked) {
		if names := commentedNames(records[l.titles-1]); len(names) == usualWidth(records[l.titles:]) && !l.isHeader(records[l.titles:]) {
			l.titles--
			records[l.titles].fields = names
		}
	}
	records = records[l.titles:]
	first := records[0]
	named := len(first.fields)
	switch {
	case rowNames && l.hasRowNames(records):
		l.header, l.rowNames, named = true, true, named+1
	case asked != nil:
		l.header = *asked
	default:
		l.header = l.isHeader(records)
	}
	for _, record := range records {
		l.width = max(l.width, record.filled())
	}
	l.width, l.fields = min(l.width, named), max(named, usualWidth(records))

	names := make([]string, l.width)
	if l.rowNames {
		copy(names[1:], first.fields)
	} else if l.header {
		copy(names, first.fields)
		names[0] = strings.TrimPrefix(names[0], "# ") // as numpy.savetxt writes it
	}
	if l.header {
		r.headerLine, records = first.line, records[1:]
	}
	r.noteLayout(l, first, records)
	return l, records, r.setColumns(names, l.header)
}

func (r *reader) noteLayout(l layout, first record, rows []record) {
	if l.titles > 0 {
		r.note("skipped the title above line %d", first.line)
	}
	hasNumber := func(r record) bool {
		return slices.ContainsFunc(r.fields, func(field string) bool { return l.cell(field).isNumber })
	}
	switch {
	case r.options.Header != nil:
	case !l.header:
		r.note("the first row looks like data, so columns go by position; pass --header if it names them")
	case hasNumber(first) || !slices.ContainsFunc(rows, hasNumber):
		r.note("the first row is taken for a header; pass --header=false if it is data")
	}
}

// commentedNames returns the words of a comment, in which numpy.savetxt writes a header.
func commentedNames(r record) []string {
	if text, ok := strings.CutPrefix(strings.Join(r.fields, " "), "# "); ok {
		return strings.Fields(text)
	}
	return nil
}

// usualWidth returns the most common number of fields; in a tie, the earliest.
func usualWidth(records []record) int {
	counts, usual := map[int]int{}, len(records[0].fields)
	for _, r := range records {
		if counts[len(r.fields)]++; counts[len(r.fields)] > counts[usual] {
			usual = len(r.fields)
		}
	}
	return usual
}

// countTitles counts the records above a table: captions and comments, and any
// other short rows of text if a header follows them.
func (l layout) countTitles(records []record, headerMayFollow bool) int {
	usual, fullest := usualWidth(records[len(records)/2:]), 0
	cells := make([][]string, len(records))
	for i, r := range records {
		cells[i] = slices.DeleteFunc(slices.Clone(r.fields), func(field string) bool { return field == "" })
		fullest = max(fullest, len(cells[i]))
	}
	captions, short := 0, 0
	for ; short+2 < len(records); short++ {
		r, n := records[short], len(cells[short])
		comment := strings.HasPrefix(r.fields[0], "#") && len(r.fields) != usual || strings.HasPrefix(r.fields[0], "sep=")
		narrow := len(r.fields) < usual
		// A header may lack one name, that of an index.
		gappy := n < min(fullest, usual)-1 || n == 1 && fullest > 1 && r.fields[0] != ""
		if !comment && (l.cell(cells[short][0]).text == "" || !narrow && !gappy) {
			break
		}
		if captions == short && (comment || n == 1 && narrow) {
			captions++
		}
	}
	if short > captions && headerMayFollow && l.isHeader(records[short:]) {
		return short
	}
	return captions
}

// hasRowNames reports whether every row starts with a label of its own, for
// which the header has no field.
func (l layout) hasRowNames(records []record) bool {
	header, seen, last := records[0].fields, map[string]bool{}, false
	for _, r := range records[1:] {
		if name := r.fields[0]; len(r.fields) != len(header)+1 || seen[name] || l.cell(name).isNumber && !isDigits(name) {
			return false
		}
		seen[r.fields[0]], last = true, last || r.filled() == len(r.fields)
	}
	return last && !slices.ContainsFunc(header, func(name string) bool { return l.cell(name).isNumber }) && !l.isHeader(records[1:])
}
