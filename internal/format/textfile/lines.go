package textfile

import (
	"bytes"
	"iter"
)

// IsLineEnd reports whether b is CR or LF.
func IsLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// Lines yields each line of text, without its end.
func Lines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for run := range bytes.Lines(text) {
			run = bytes.TrimSuffix(run, []byte("\n"))
			run = bytes.TrimSuffix(run, []byte("\r"))
			for line := range bytes.SplitSeq(run, []byte("\r")) {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// CountLines returns the number of line ends in text.
func CountLines(text []byte) int {
	count := bytes.Count(text, []byte("\n"))
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return count
		}
		text = text[at+1:]
		if len(text) == 0 || text[0] != '\n' {
			count++
		}
	}
}

// WholeLines returns the length of the whole lines at the start of text. A CR in
// the last byte does not count, as its LF may be yet to come.
func WholeLines(text []byte) int {
	for end := len(text); end > 0; end-- {
		if text[end-1] == '\n' || text[end-1] == '\r' && end < len(text) {
			return end
		}
	}
	return 0
}
