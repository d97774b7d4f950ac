package read

import (
	"bytes"
	"cmp"
	"io"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/sniff"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/format/delimited"
	"github.com/kernwright/kernwright/internal/format/textfile"
)

// readDelimited reads a table of delimited text.
func (r *reader) readDelimited(in input) error {
	head := sniff.Head{Text: in.head, Whole: in.whole}
	delimiter := r.delimiterOf(head)
	records, err := head.Sample(delimiter)
	if len(records) == 0 {
		if err == nil && in.whole {
			return nil
		}
		return diag.Locate(cmp.Or(err, textfile.ErrLongLine), diag.Place{Line: 1})
	}
	notation, err := r.notationOf(records, delimiter)
	if err != nil {
		return err
	}
	r.shared.Dialect.DecimalComma = notation.Point == ','
	r.shared.Dialect.Grouped = notation.Grouped
	// R's comma-separated files name the column of row names, so there a short header is an error.
	layout, err := r.findLayout(records, sniff.Hints{Notation: notation, RowNames: delimiter != ','})
	if err != nil {
		return err
	}
	for _, c := range r.shared.Columns {
		c.Use |= table.Guessed
	}
	parser := tableParser{
		columns:    r.shared.Columns,
		mostFields: layout.MostFields,
		delimiter:  delimiter,
		notation:   notation,
		headerLine: layout.HeaderLine,
		keepsEmpty: r.keepsEmptyRows(),
	}

	// The chunks start below any titles, and so with the empty rows that the sample lacks.
	first := len(records) - len(layout.Data)
	start := sniff.Record{Line: 1}
	if layout.HeaderLine > 0 {
		start = records[first-1]
	} else if first > 0 {
		start = records[first]
	}
	if _, err := io.CopyN(io.Discard, in.stream, int64(start.Offset)); err != nil {
		return err
	}
	wholeRecords := func(text []byte) int { return delimited.WholeRecords(text, delimiter) }
	return r.parseChunks(textfile.NewChunker(in.stream, start.Line, wholeRecords), parser.parse)
}

func (r *reader) delimiterOf(head sniff.Head) byte {
	switch {
	case r.options.Delimiter != 0:
		return r.options.Delimiter
	case r.isLabelFile:
		return head.LabelDelimiter()
	default:
		return head.Delimiter()
	}
}

// notationOf goes by the user, then by what the cells show, then by the training file.
func (r *reader) notationOf(records []sniff.Record, delimiter byte) (cell.Notation, error) {
	if r.options.Decimal != 0 {
		return cell.Notation{Point: r.options.Decimal, Grouped: true}, nil
	}
	notation, ambiguous := sniff.Notation(records, delimiter)
	if ambiguous == "" {
		return notation, nil
	}
	trained := r.options.Dialect.Notation()
	if trained != cell.Plain() && trained.Parse(ambiguous).IsNumber() {
		return trained, nil
	}
	// Semicolons are the delimiter of the countries whose marks are the other way round.
	if delimiter == ';' && sniff.MayBeThousands(records) {
		return notation, diag.Errorf("cannot tell whether %s is a fraction or thousands", ambiguous).
			Advise("name the decimal mark: %v or %v", diag.Decimal.To("comma"), diag.Decimal.To("point"))
	}
	if delimiter == ';' && notation.Point == '.' {
		r.note(diag.Warnf("the point in %s is read as a decimal point", ambiguous).
			Advise("pass %v if it groups thousands, or %v if not", diag.Decimal.To("comma"), diag.Decimal.To("point")))
	}
	r.shared.Ambiguous = ambiguous
	return notation, nil
}

// findLayout finds the table in its first records, and makes its columns.
func (r *reader) findLayout(records []sniff.Record, hints sniff.Hints) (sniff.Layout, error) {
	hints.Header = cmp.Or(r.options.Header, hints.Header)
	layout := sniff.FindLayout(records, hints)
	r.note(layout.Notes...)
	r.shared.HeaderLine = layout.HeaderLine
	return layout, r.setColumns(named(layout.Names), layout.HeaderLine > 0)
}

// A tableParser parses the chunks of one table. Threads share it.
type tableParser struct {
	columns    []*table.Column
	mostFields int
	delimiter  byte
	notation   cell.Notation
	headerLine int
	keepsEmpty bool
}

func (t *tableParser) parse(chunk *textfile.Chunk) (part, error) {
	width := len(t.columns)
	scanner := delimited.NewScanner(chunk.Text, chunk.FirstLine, t.delimiter)
	if chunk.FirstLine == t.headerLine {
		for last := false; !last; {
			_, last, _ = scanner.Field() // the sample has read it already
		}
	}
	// A row takes a byte for each cell, so blank lines cannot make the block large.
	w := table.NewWriter(t.columns, min(chunk.Lines, len(chunk.Text)/width)+1)
	var p part
	for scanner.More() {
		start, line := scanner.Offset(), scanner.Line()
		fields, filled, err := t.parseRecord(scanner, w)
		if err != nil {
			return part{}, diag.Locate(err, diag.Place{Line: line})
		}
		text := chunk.Text[start:scanner.Offset()]
		// In a table of one column, "" is a missing cell.
		blank := filled == 0 && (width > 1 || bytes.IndexByte(text, '"') < 0)
		switch {
		case blank && fields != width: // it could not have been a row
		case !blank && fields >= width && fields <= t.mostFields && filled <= width:
			p.lines.Add(w.Rows(), line)
			w.EndRow()
			p.emptyAtEnd = 0
		case blank && t.keepsEmpty:
			p.lines.Add(w.Rows(), line)
			w.EndRow()
			p.emptyAtEnd++
		case blank || isComment(text):
			p.skip(line)
		default:
			return part{}, diag.Errorf("the row has %d cells, but the table has %d columns split by %q",
				fields, width, t.delimiter).At(diag.Place{Line: line}).
				Advise("fix the row").
				Advise("pass %v", diag.Delimiter)
		}
	}
	p.setCells(w)
	return p, nil
}

// parseRecord writes a record's cells. It returns the number of its fields, and
// of those up to the last that is not blank.
func (t *tableParser) parseRecord(scanner *delimited.Scanner, w *table.Writer) (fields, filled int, err error) {
	width := len(t.columns)
	point := t.notation.Point
	inPlace := point != t.delimiter
	for j := 0; ; j++ {
		if inPlace && j < width && !w.WantsSpelling(j) {
			if x, form, ok := scanner.Number(point); ok {
				w.SetNumeral(j, x, form)
				filled = j + 1
				continue
			}
		}
		field, last, err := scanner.Field()
		if err != nil {
			return 0, 0, err
		}
		if len(field) > 0 {
			filled = j + 1
		}
		switch {
		case j >= width:
		// Some programs quote every cell, so quotes make text only of what would otherwise be lost.
		case scanner.Quoted() && (cell.IsPadded(field) || cell.IsUsualMissingMark(string(field))):
			table.SetText(w, j, field)
		default:
			table.SetField(w, j, field, t.notation)
			if scanner.Quoted() {
				w.MarkQuoted(j)
			}
		}
		if last {
			return j + 1, filled, nil
		}
	}
}

// isComment does not take #2 for one, which may be an identifier.
func isComment(line []byte) bool { return line[0] == '#' && (line[1] <= ' ' || line[1] == '#') }
