package data

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/par"
)

// chunkSize is the text that one thread parses at a time.
const chunkSize = 1 << 19

// A chunk is whole records of text, and ends in a line feed.
type chunk struct {
	text        []byte
	line, lines int // the number of the first, and how many there are
}

// A chunker cuts text into chunks.
type chunker struct {
	in io.Reader
	// cut returns the length of the whole records at the start of text.
	cut  func(text []byte) int
	rest []byte
	line int // the number of the first line of rest
	err  error
}

func afterLastLine(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

var errLongLine = errors.New("this line, or a quote that opens on it, runs past the limit of 64 MiB")

// next fills c with the next chunk, and reports whether there is one.
func (s *chunker) next(c *chunk) bool {
	c.text = append(c.text[:0], s.rest...)
	end := 0
	for size := len(c.text) + chunkSize; end == 0 && s.err == nil; size = min(2*size, maxLine+1) {
		if len(c.text) > maxLine {
			s.err = errLongLine
			break
		}
		c.text = slices.Grow(c.text, size+1-len(c.text))
		for len(c.text) < size && s.err == nil {
			var n int
			n, s.err = s.in.Read(c.text[len(c.text):size])
			c.text = c.text[:len(c.text)+n]
		}
		if end = s.cut(c.text); errors.Is(s.err, io.EOF) && end < len(c.text) {
			c.text = append(c.text, '\n')
			end = len(c.text)
		}
	}
	s.rest, c.text = append(s.rest[:0], c.text[end:]...), c.text[:end]
	c.line, c.lines = s.line, bytes.Count(c.text, []byte("\n"))
	s.line += c.lines
	return end > 0
}

// parseChunks parses text on several threads, and emits its pieces in order.
func (r *reader) parseChunks(s *chunker, parse func(*chunk) (piece, error)) error {
	type result struct {
		piece
		err error
	}
	threads := r.options.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var (
		chunks  par.FreeList[chunk]
		pending []chan result
		running = make(chan struct{}, min(threads, 32))
	)
	for {
		c := chunks.Get()
		more := s.next(c)
		if more {
			done := make(chan result, 1)
			pending = append(pending, done)
			go func() {
				running <- struct{}{}
				p, err := parse(c)
				<-running
				chunks.Put(c)
				done <- result{p, err}
			}()
		}
		for ; len(pending) > 0 && (!more || len(pending) > 2*cap(running)); pending = pending[1:] {
			first := <-pending[0]
			if first.err == nil {
				first.err = r.emit(first.piece)
			}
			if first.err != nil {
				return first.err
			}
		}
		if !more && errors.Is(s.err, io.EOF) {
			return nil
		} else if !more {
			return r.errorOnLine(s.line, "%w", explain(s.err))
		}
	}
}
