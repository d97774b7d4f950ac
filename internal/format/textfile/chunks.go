package textfile

import (
	"errors"
	"io"
	"slices"
)

const (
	// ChunkSize is the usual length of a chunk.
	ChunkSize = 1 << 19
	// MaxLine is the most bytes in a line, or in a record with quoted line breaks.
	MaxLine = 64 << 20
)

// ErrLongLine is the error for a record that is longer than [MaxLine].
var ErrLongLine = errors.New("this line, or a quote that opens on it, runs past the limit of 64 MiB")

// A Chunk is some whole records of a text.
type Chunk struct {
	Text      []byte
	FirstLine int
	Lines     int
}

// A Chunker cuts text into chunks, each of which ends in a line end.
type Chunker struct {
	source       io.Reader
	wholeRecords func(text []byte) int
	rest         []byte // read, but not yet in a chunk
	line         int    // the number of the first line of rest
	err          error
}

// NewChunker returns a chunker of text that starts with the given line. The
// function gives the length of the whole records at the start of a text.
func NewChunker(source io.Reader, firstLine int, wholeRecords func(text []byte) int) *Chunker {
	return &Chunker{source: source, wholeRecords: wholeRecords, line: firstLine}
}

// Next fills c with the next chunk, in c's own memory, and reports whether there is one.
func (s *Chunker) Next(c *Chunk) bool {
	text := c.Text[:0]
	text = append(text, s.rest...)
	end := 0
	for size := len(text) + ChunkSize; end == 0 && s.err == nil; size = min(2*size, MaxLine+1) {
		if len(text) > MaxLine {
			s.err = ErrLongLine
			break
		}
		text = s.fill(text, size)
		end = s.wholeRecords(text)
		if errors.Is(s.err, io.EOF) && end < len(text) {
			text = append(text, '\n')
			end = len(text)
		}
	}
	s.rest = append(s.rest[:0], text[end:]...)
	*c = Chunk{Text: text[:end], FirstLine: s.line, Lines: CountLines(text[:end])}
	s.line += c.Lines
	return end > 0
}

// fill reads until text has the given size, and leaves room for a last line end.
func (s *Chunker) fill(text []byte, size int) []byte {
	text = slices.Grow(text, size+1-len(text))
	for len(text) < size && s.err == nil {
		var n int
		n, s.err = s.source.Read(text[len(text):size])
		text = text[:len(text)+n]
	}
	return text
}

// Line returns the number of the first line that is in no chunk yet.
func (s *Chunker) Line() int { return s.line }

// Err says why there are no more chunks. It is nil at the end of the text.
func (s *Chunker) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}
