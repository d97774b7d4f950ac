// Package words reads text as lines of words that white space separates.
package words

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kernwright/kernwright/diag"
)

// A Scanner reads a text line by line. It keeps its first error, and then has no more lines.
type Scanner struct {
	text        *bufio.Reader
	longestLine int
	line        int
	terminated  bool
	ended       bool
	err         error
}

// NewScanner returns a scanner that refuses a line of more than so many bytes.
func NewScanner(r io.Reader, longestLine int) *Scanner {
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return &Scanner{text: text, longestLine: longestLine}
}

// Next returns the words of the next line that has any, or nil at the end.
func (s *Scanner) Next() []string {
	for s.err == nil && !s.ended {
		if words := strings.Fields(s.readLine()); len(words) > 0 {
			return words
		}
	}
	return nil
}

// readLine returns the next line, which is empty at the end or on an error. Unlike
// a bufio.Scanner, it keeps no buffer as long as the longest line, which may have megabytes.
func (s *Scanner) readLine() string {
	var parts []string
	length := 0
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) && length <= s.longestLine {
		var part []byte
		part, err = s.text.ReadSlice('\n')
		parts = append(parts, string(part))
		length += len(part)
	}
	if length > 0 {
		s.line++
		s.terminated = err == nil
	}
	s.ended = errors.Is(err, io.EOF)
	switch {
	case length > s.longestLine:
		s.Fail("the line is too long")
	case err != nil && !s.ended:
		s.Fail("%w", err)
	default:
		return strings.Join(parts, "")
	}
	return ""
}

// Terminated reports whether the last line that was read ends in a line feed.
func (s *Scanner) Terminated() bool { return s.terminated }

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
