package sniff

import (
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/format/decimal"
)

// Hints are what is known of a table before its layout is guessed.
type Hints struct {
	Notation cell.Notation
	// Header says whether there is one, if the user has said.
	Header *bool
	// RowNames lets the header lack a field for the first column, as R writes it.
	RowNames bool
}

// A Layout says where a table's data starts, and how wide it is.
type Layout struct {
	// Names has an entry for each column. They are empty if there is no header.
	Names []string
	// HeaderLine is 0 if there is no header.
	HeaderLine int
	// MostFields is more than the columns where every line ends in delimiters.
	MostFields int
	// Data is those of the records that are rows.
	Data []Record
	// Notes report the guesses.
	Notes diag.Notes
}

// FindLayout guesses a table's layout from its first records, of which there is at least one.
func FindLayout(records []Record, hints Hints) Layout {
	headerAllowed := hints.Header == nil || *hints.Header
	rowNamesAllowed := hints.RowNames && headerAllowed
	var layout Layout
	if !rowNamesAllowed || !hasRowNames(records, hints.Notation) {
		below := skipTitles(records, hints.Notation, headerAllowed)
		if len(below) < len(records) {
			layout.Notes.Add(diag.Notef("skipped the title above line %d", below[0].Line))
		}
		records = below
	}

	first := records[0]
	names := first.Fields
	var hasHeader bool
	switch {
	case rowNamesAllowed && hasRowNames(records, hints.Notation):
		hasHeader = true
		names = slices.Concat([]string{""}, names)
	case hints.Header != nil:
		hasHeader = *hints.Header
	default:
		hasHeader = isHeader(records, hints.Notation)
	}

	filled := 0
	for _, r := range records {
		filled = max(filled, r.Filled())
	}
	layout.Names = make([]string, min(filled, len(names)))
	layout.MostFields = max(len(names), usualWidth(records))
	layout.Data = records
	if hasHeader {
		copy(layout.Names, names)
		layout.Names[0] = strings.TrimPrefix(layout.Names[0], commentMark)
		layout.HeaderLine = first.Line
		layout.Data = records[1:]
	}
	if hints.Header == nil {
		layout.noteHeaderGuess(first, hints.Notation)
	}
	return layout
}

// noteHeaderGuess says nothing of the plain case: words above numbers.
func (l *Layout) noteHeaderGuess(first Record, notation cell.Notation) {
	hasNumber := func(r Record) bool { return r.hasNumber(notation) }
	switch {
	case l.HeaderLine == 0:
		l.Notes.Add(diag.Notef("the first row looks like data, so columns go by position").
			Advise("pass %v if it names them", diag.Header.To("true")))
	case hasNumber(first) || !slices.ContainsFunc(l.Data, hasNumber):
		l.Notes.Add(diag.Notef("the first row is taken for a header").
			Advise("pass %v if it is data", diag.Header.To("false")))
	}
}

// commentMark starts the line in which numpy.savetxt writes a header.
const commentMark = "# "

// skipTitles returns the records below any titles. If the last title is a comment
// with a word for each column, and no header follows, it becomes the header.
func skipTitles(records []Record, notation cell.Notation, headerAllowed bool) []Record {
	titles := countTitles(records, notation, headerAllowed)
	below := records[titles:]
	if titles == 0 || !headerAllowed {
		return below
	}
	header := records[titles-1]
	comment, isComment := strings.CutPrefix(strings.Join(header.Fields, " "), commentMark)
	header.Fields = strings.Fields(comment)
	if !isComment || len(header.Fields) != usualWidth(below) || isHeader(below, notation) {
		return below
	}
	return slices.Concat([]Record{header}, below)
}

// countTitles counts the records above a table: captions and comments, and any
// other short rows of text if a header follows them.
func countTitles(records []Record, notation cell.Notation, headerAllowed bool) int {
	usual := usualWidth(records[len(records)/2:])
	fullest := 0
	for _, r := range records {
		fullest = max(fullest, len(r.nonBlank()))
	}
	captions, short := 0, 0
	for ; short+FewestRecords <= len(records); short++ {
		r := records[short]
		cells := r.nonBlank()
		comment := strings.HasPrefix(r.Fields[0], "#") && len(r.Fields) != usual ||
			strings.HasPrefix(r.Fields[0], "sep=") // Excel's way to name the delimiter
		startsWithText := notation.Parse(cells[0]).Text() != ""
		narrow := len(r.Fields) < usual
		// A header may lack one name, that of an index.
		mostlyBlank := len(cells) < min(fullest, usual)-1 || len(cells) == 1 && fullest > 1 && r.Fields[0] != ""
		isShort := comment || startsWithText && (narrow || mostlyBlank)
		if !isShort {
			break
		}
		if captions == short && (comment || len(cells) == 1 && narrow) {
			captions++
		}
	}
	if short > captions && headerAllowed && isHeader(records[short:], notation) {
		return short
	}
	return captions
}

func (r Record) nonBlank() []string {
	return slices.DeleteFunc(slices.Clone(r.Fields), func(field string) bool { return field == "" })
}

// hasRowNames reports whether every row starts with a name of its own, for which
// the header has no field.
func hasRowNames(records []Record, notation cell.Notation) bool {
	header := records[0]
	seen := map[string]bool{}
	lastColumnUsed := false
	for _, r := range records[1:] {
		name := r.Fields[0]
		isQuantity := notation.Parse(name).IsNumber() && !decimal.IsDigits(name)
		if len(r.Fields) != len(header.Fields)+1 || seen[name] || isQuantity {
			return false
		}
		seen[name] = true
		lastColumnUsed = lastColumnUsed || r.Filled() == len(r.Fields)
	}
	return lastColumnUsed && !header.hasNumber(notation) && !isHeader(records[1:], notation)
}
