package data

import (
	"math"
	"slices"
	"strconv"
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
		l.titles = l.countTitles(records)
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
	r.noteLayout(l, first)
	return l, records, r.setColumns(names, l.header)
}

func (r *reader) noteLayout(l layout, first record) {
	if l.titles > 0 {
		r.note("skipped the title above line %d", first.line)
	}
	switch {
	case r.options.Header != nil:
	case !l.header:
		r.note("the first row looks like data, so columns go by position; pass --header if it names them")
	case slices.ContainsFunc(first.fields, func(name string) bool { return l.cell(name).isNumber }):
		r.note("the first row holds numbers but looks like a header; pass --header=false if it is data")
	}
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
func (l layout) countTitles(records []record) int {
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
		if !comment && (l.cell(cells[short][0]).text == "" || n >= min(fullest, usual)-1 && len(r.fields) >= usual) {
			break
		}
		if captions == short && (comment || n == 1) {
			captions++
		}
	}
	if short > captions && l.isHeader(records[short:]) {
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

// below returns column j of all records but the first.
func (l layout) below(records []record, j int) []Value {
	var values []Value
	for _, r := range records[1:] {
		if j < len(r.fields) {
			values = append(values, l.cell(r.fields[j]))
		}
	}
	return values
}

// isHeader reports whether the first record differs in kind from those below it.
func (l layout) isHeader(records []record) bool {
	if hasCounter(records) {
		return true
	}
	var numbers []float64
	// Strangers are texts that do not recur in their column, and outliers are
	// numbers far from all in theirs.
	strangers, outliers, dates := 0, 0, 0
	for j, field := range records[0].fields {
		top, below := l.cell(field), l.below(records, j)
		switch n := takeCensus(slices.All(below)); {
		case top.isNumber:
			if numbers = append(numbers, top.number); isOutlier(top.number, below) {
				outliers++
			}
		case top.text == "" || nonFinite(top.text) || slices.Contains(below, top):
		case isDate(top.text):
			dates++
		case n.numbers > 0 && !n.textual():
			return true
		default:
			strangers++
		}
	}
	if len(numbers) == 0 {
		return strangers > 0 && dates == 0
	}
	// Numbers can be names: pandas' 0, 1, 2, ..., or wavelengths or years in
	// order, which one other column's name may follow.
	counting := len(numbers) >= 3
	for j, x := range numbers {
		counting = counting && x == float64(j)
	}
	ordered := max(len(numbers)-1, 3)
	return counting || len(records) > 3 && outliers >= ordered && isMonotonic(numbers[:ordered])
}

// hasCounter reports whether the first column counts the rows from 0 or 1, under a blank.
func hasCounter(records []record) bool {
	counts := func(from int) bool {
		for i, r := range records[1:] {
			if r.fields[0] != strconv.Itoa(from+i) {
				return false
			}
		}
		return true
	}
	return len(records) > 2 && records[0].fields[0] == "" && (counts(0) || counts(1))
}

// isOutlier reports whether x is further from the numbers than they are wide.
func isOutlier(x float64, values []Value) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v.isNumber {
			low, high = min(low, v.number), max(high, v.number)
		}
	}
	return x > high+(high-low) || x < low-(high-low)
}

func isMonotonic(numbers []float64) bool {
	rising, falling := true, true
	for i := 1; i < len(numbers); i++ {
		rising, falling = rising && numbers[i] > numbers[i-1], falling && numbers[i] < numbers[i-1]
	}
	return rising || falling
}
