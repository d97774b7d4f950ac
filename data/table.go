package data

import (
	"bytes"
	"cmp"
	"io"
)

// readTable reads delimited text.
func (r *reader) readTable(in input) error {
	delimiter := r.options.Delimiter
	if delimiter == 0 {
		delimiter = guessDelimiter(in)
		r.options.Delimiter = delimiter
	}
	records, err := sample(in, delimiter)
	if len(records) == 0 {
		if err == nil && in.whole {
			return nil
		}
		return r.errorOnLine(1, "%w", cmp.Or(err, errLongLine))
	}
	n := notation{r.options.Decimal, true}
	if n.point == 0 {
		var doubtful string
		if n, doubtful = guessNotation(records, delimiter); doubtful != "" {
			r.warn("the point in %s is read as a decimal point; pass --decimal comma if it groups thousands, or --decimal point if not", doubtful)
		}
	}
	// R's comma-separated files name the column of row names, so there a short header is an error.
	l, rows, err := r.arrange(records, n, delimiter != ',')
	if err != nil {
		return err
	}

	// The chunks start with the header, if there is no row in the sample to start with.
	start, skip := records[len(records)-1], true
	if len(rows) > 0 {
		start, skip = rows[0], false
	}
	if _, err := io.CopyN(io.Discard, in, int64(start.offset)); err != nil {
		return err
	}
	cut := func(text []byte) int { return wholeRecords(text, delimiter) }
	return r.parseChunks(&chunker{in: in, cut: cut, line: start.line}, func(c *chunk) (piece, error) {
		s := scanner{text: c.text, line: c.line, delimiter: delimiter}
		for last := !skip || c.line > start.line; !last; {
			_, last, _ = s.field() // the sample has read it already
		}
		// A row takes a byte for each cell, so blank lines cannot make the page large.
		return r.parseTable(&s, l, newPageWriter(r.columns, min(c.lines, len(c.text)/l.width)+1))
	})
}

func (r *reader) parseTable(s *scanner, l layout, w *pageWriter) (p piece, err error) {
	inPlace := l.point != s.delimiter
	for s.more() {
		start, line, fields, filled := s.at, s.line, 0, 0
		for last := false; !last; fields++ {
			if fields < l.width && w.spellings[fields] <= 0 && inPlace {
				if x, ok := s.number(l.point); ok {
					w.setNumber(fields, x)
					filled = fields + 1
					continue
				}
			}
			var field []byte
			if field, last, err = s.field(); err != nil {
				return p, r.errorOnLine(line, "%w", err)
			}
			if len(field) > 0 {
				filled = fields + 1
			}
			if fields < l.width {
				setText(w, fields, field, l.notation)
			}
		}
		switch text := s.text[start:s.at]; {
		case filled == 0 && (l.width > 1 || bytes.IndexByte(text, '"') < 0): // alone, "" is a missing cell
			if fields == l.width {
				p.skip(line)
			}
		case fields >= l.width && fields <= l.fields && filled <= l.width:
			p.lines.add(w.rows, line)
			w.rows++
		case isComment(text), string(text) == "\x1a\n": // the latter is DOS's end of file
			p.skip(line)
		default:
			return p, r.errorOnLine(line, "the row has %d cells, but the table has %d columns split by %q; fix the row, or pass --delimiter", fields, l.width, s.delimiter)
		}
	}
	p.rows, p.page = w.rows, w.page
	return p, nil
}

// isComment does not take #2 for one, which may be an identifier.
func isComment(line []byte) bool { return line[0] == '#' && (line[1] <= ' ' || line[1] == '#') }
