package data

import (
	"slices"
	"strconv"
	"strings"
)

// A layout says where a table's data starts and how wide it is.
type layout struct {
	titles   int // records above the table
	header   bool
	rowNames bool // the header has no name for the first column, as R writes it
	width    int
	fields   int // in a record: more than width where every line ends in delimiters
}

// guessLayout examines a table's first records, of which there is at least one.
func guessLayout(t dialect, records [][]string, header *bool) layout {
	var l layout
	usual := usualWidth(records)
	for l.titles+2 < len(records) && isTitle(records[l.titles], usual) {
		l.titles++
	}
	records = records[l.titles:]
	first, body := records[0], records[1:]

	for _, fields := range records {
		l.width = max(l.width, filled(fields))
	}
	l.rowNames = (header == nil || *header) && hasRowNames(t, first, body)
	l.fields = len(first)
	switch {
	case l.rowNames:
		l.fields++
		l.header = true
	case header != nil:
		l.header = *header
	default:
		l.header = isHeader(t, first, body)
	}
	if l.header && !l.rowNames && usual > len(first) && l.width <= len(first) {
		l.fields = usual
	}
	l.width = min(l.width, l.fields)
	return l
}

// usualWidth returns the most common number of fields; in a tie, the earliest.
func usualWidth(records [][]string) int {
	counts, usual := map[int]int{}, len(records[0])
	for _, fields := range records {
		if counts[len(fields)]++; counts[len(fields)] > counts[usual] {
			usual = len(fields)
		}
	}
	return usual
}

// isTitle reports whether a record above a table is a caption or a comment.
func isTitle(fields []string, width int) bool {
	if strings.HasPrefix(fields[0], "#") && len(fields) != width {
		return true
	}
	caption := filled(fields) == 1 && Text(fields[0]).text != ""
	return caption && (width > 2 || len(fields) < width)
}

// hasRowNames reports whether every row starts with a label of its own, for
// which the header has no field.
func hasRowNames(t dialect, first []string, body [][]string) bool {
	seen, last := map[string]bool{}, false
	for _, fields := range body {
		name := t.cell(fields[0])
		if len(fields) != len(first)+1 || seen[fields[0]] || name.isNumber && !isDigits(name.String()) {
			return false
		}
		seen[fields[0]], last = true, last || filled(fields) == len(fields)
	}
	// R's comma-separated files name that column, so there it is a ragged row.
	return last && t.delimiter != ',' && !slices.ContainsFunc(first, func(name string) bool { return t.cell(name).isNumber })
}

// isHeader reports whether the first record differs in kind from those below it.
func isHeader(t dialect, first []string, body [][]string) bool {
	var numbers []float64
	strangers := 0 // texts that do not recur in their column
	for j, field := range first {
		top := t.cell(field)
		if top.isNumber {
			numbers = append(numbers, top.number)
		}
		if top.text == "" || nonFinite(top.text) {
			continue
		}
		below, recurs := new(column), false
		for _, fields := range body {
			if j < len(fields) {
				v := t.cell(fields[j])
				below.add(v, "")
				recurs = recurs || v == top
			}
		}
		if n := below.census(); n.numbers > 0 && !n.textual() && !recurs {
			return true
		}
		if !recurs {
			strangers++
		}
	}
	if len(numbers) == 0 {
		return strangers > 0
	}
	// Numbers can be names: pandas' 0, 1, 2, ..., or wavelengths beside a named target.
	counting := len(numbers) >= 3
	for j, x := range numbers {
		counting = counting && x == float64(j)
	}
	return counting || strangers > 0 && len(numbers) >= 5 && slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == len(numbers)
}

// names returns the columns' names, given the table's first record.
func (l layout) names(first []string) []string {
	names := make([]string, l.width)
	switch {
	case l.rowNames:
		copy(names[1:], first)
	case l.header:
		copy(names, first)
		names[0] = strings.TrimPrefix(names[0], "# ") // as numpy.savetxt writes it
	}
	return names
}

// guesses returns what a user should be told about the layout.
func (l layout) guesses(first []string, asked bool) []string {
	var notes []string
	if l.titles > 0 {
		notes = append(notes, "skipped "+strconv.Itoa(l.titles)+" line(s) of title above the table")
	}
	switch {
	case asked:
	case !l.header:
		notes = append(notes, "the first row looks like data, so columns go by position; pass --header if it names them")
	case slices.ContainsFunc(first, func(name string) bool { return Text(name).isNumber }):
		notes = append(notes, "the first row holds numbers but looks like a header; pass --header=false if it is data")
	}
	return notes
}
