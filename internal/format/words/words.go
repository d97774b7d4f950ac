// Package words reads text as lines of words that white space separates.
package words

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kernwright/kernwright/diag"
)

// A Scanner reads a text line by line. It keeps its first error, and then has no more lines.
type Scanner struct {
	lines *bufio.Scanner
	line  int
	err   error
}

// NewScanner returns a scanner that refuses a line of more than so many bytes.
func NewScanner(r io.Reader, longestLine int) *Scanner {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestLine)
	lines.Split(linesWithEnds)
	return &Scanner{lines: lines}
}

// linesWithEnds is bufio.ScanLines, but leaves each line its line feed.
func linesWithEnds(text []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return end + 1, text[:end+1], nil
	}
	if atEOF && len(text) > 0 {
		return len(text), text, nil
	}
	return 0, nil, nil
}

// Next returns the words of the next line that has any, or nil at the end.
func (s *Scanner) Next() []string {
	var words []string
	for len(words) == 0 && s.err == nil && s.lines.Scan() {
		s.line++
		words = strings.Fields(s.lines.Text())
	}
	err := s.lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		s.FailAt(s.line+1, "the line is too long")
	case err != nil:
		s.Fail("%w", err)
	case len(words) > 0:
		return words
	}
	return nil
}

// Terminated reports whether the last line that was read ends in a line feed.
func (s *Scanner) Terminated() bool { return bytes.HasSuffix(s.lines.Bytes(), []byte("\n")) }

// Line returns the number, from 1, of the last line that was read.
func (s *Scanner) Line() int { return max(s.line, 1) }

// Fail records an error on the last line that was read, unless there is one already.
func (s *Scanner) Fail(format string, args ...any) { s.FailAt(s.Line(), format, args...) }

// FailAt is Fail for any line.
func (s *Scanner) FailAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = diag.Errorf(format, args...).At(diag.Place{Line: line})
	}
}

// Err returns the first error, which is a *diag.Error with its line, or nil.
func (s *Scanner) Err() error { return s.err }
