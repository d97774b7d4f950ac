package data

import (
	"bytes"
	"errors"
)

// A scanner splits delimited text, which must end in a line feed, into fields.
// A quote is special only at the start of a field, so 5" needs no escaping. With
// a space as the delimiter, any run of spaces and tabs is one.
//
// It stands in for encoding/csv, which cannot parse numbers in place or find a
// record's end without parsing all before it.
type scanner struct {
	text      []byte
	at, line  int
	delimiter byte
}

func (s *scanner) more() bool { return s.at < len(s.text) }

func isPadding(b, delimiter byte) bool {
	return b == ' ' || b == '\r' || b == '\t' && delimiter != '\t'
}

func (s *scanner) skipPadding() {
	for isPadding(s.text[s.at], s.delimiter) {
		s.at++
	}
}

// number reads the next field if it is just a number, and not the record's last.
func (s *scanner) number(point byte) (x float64, ok bool) {
	rest := s.text[s.at:]
	x, n := scanNumber(rest, point)
	if n == 0 || rest[n] != s.delimiter || s.delimiter == ' ' && rest[n+1] <= ' ' {
		return 0, false
	}
	s.at += n + 1
	return x, true
}

var (
	errOpenQuote  = errors.New(`a quote opens here and never closes; put the cell in quotes, and write each " inside it twice`)
	errAfterQuote = errors.New(`text follows a closing quote; write each " inside a quoted cell twice`)
)

// field reads the next field, and reports
// whether it ends its record.
func (s *scanner) field() (field []byte, last bool, err error) {
	s.skipPadding()
	start := s.at
	if s.text[start] == '"' {
		if field, err = s.quoted(); err != nil {
			return nil, true, err
		}
	} else {
		text, at, delimiter := s.text, start, s.delimiter
		for text[at] != delimiter && text[at] != '\n' && (delimiter != ' ' || text[at] != '\t') {
			at++
		}
		for s.at = at; at > start && isPadding(text[at-1], delimiter); {
			at--
		}
		field = text[start:at]
	}
	end := s.at
	s.skipPadding()
	switch next := s.text[s.at]; {
	case next == '\n':
		s.at, s.line = s.at+1, s.line+1
		return field, true, nil
	case next == s.delimiter:
		s.at++
	case s.delimiter != ' ' || s.at == end:
		return nil, true, errAfterQuote
	}
	return field, false, nil
}

func (s *scanner) quoted() ([]byte, error) {
	end := closingQuote(s.text, s.at)
	if end < 0 {
		return nil, errOpenQuote
	}
	field := s.text[s.at+1 : end]
	s.at, s.line = end+1, s.line+bytes.Count(field, []byte("\n"))
	if bytes.IndexByte(field, '"') >= 0 {
		return bytes.ReplaceAll(field, []byte(`""`), []byte(`"`)), nil
	}
	return field, nil
}

// closingQuote returns the index of the quote that closes the one at open, or -1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; at < len(text); at += 2 {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			break
		}
		if at += n; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
	return -1
}

// wholeRecords returns the length of the whole records at the start of text.
func wholeRecords(text []byte, delimiter byte) int {
	end := 0
	for at := 0; ; {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			n = len(text) - at
		}
		if line := afterLastLine(text[at : at+n]); line > 0 {
			end = at + line
		}
		if at += n; at == len(text) {
			return end
		}
		before := at - 1
		for before >= 0 && delimiter != ' ' && isPadding(text[before], delimiter) {
			before--
		}
		if before < 0 || text[before] == '\n' || text[before] == delimiter || isPadding(text[before], delimiter) {
			if at = closingQuote(text, at); at < 0 {
				return end
			}
		}
		at++
	}
}
