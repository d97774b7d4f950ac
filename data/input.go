package data

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/machine"
)

// An input is a stream whose start can be looked at before it is read.
type input struct {
	io.Reader
	head  []byte
	whole bool              // head is all there is
	file  *io.SectionReader // the same bytes, if they can be read in any order
}

// headSize bounds the sample from which a format and its dialect are guessed.
const headSize = 1 << 20

func peek(r io.Reader) (input, error) { return input{Reader: r}.longer(headSize) }

// longer returns the input, which must not have been read, with a head of the given size.
func (in input) longer(size int) (input, error) {
	head, err := io.ReadAll(io.LimitReader(in.Reader, int64(size)))
	if len(head) < size {
		return input{bytes.NewReader(head), head, true, io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))}, err
	}
	return input{io.MultiReader(bytes.NewReader(head), in.Reader), head, false, in.file}, err
}

// regularFile is what an *os.File has.
type regularFile interface {
	io.ReaderAt
	io.Seeker
	Stat() (fs.FileInfo, error)
}

// section returns what is left of r, or nil if r is not a regular file.
func section(r io.Reader) *io.SectionReader {
	f, ok := r.(regularFile)
	if !ok {
		return nil
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	at, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(f, at, info.Size()-at)
}

// randomAccess returns the input as a file, for formats whose index is at the end.
func (in input) randomAccess() (*io.SectionReader, error) {
	if in.file != nil {
		return in.file, nil
	}
	in, err := in.longer(int(machine.Memory() / 4))
	if err == nil && !in.whole {
		err = errors.New("too large to read through a pipe or a compressor; give the file itself")
	}
	return in.file, err
}

var compressors = []struct {
	magic pattern
	open  func(io.Reader) (io.Reader, error)
}{
	{newPattern(`^1f8b08`), func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{newPattern(`^425a683[1-9](314159|177245)`), func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{newPattern(`^fd377a585a00`), func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }},
	// With one thread the decoder starts no goroutine, and needs no closing.
	{newPattern(`^(28b52ffd|5.2a4d18)`), func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }},
}

// decompress undoes any one layer of compression.
func decompress(r io.Reader) (input, error) {
	in, err := input{Reader: r, file: section(r)}.longer(headSize)
	// No compressor's mark starts as a number does.
	if err != nil || len(in.head) > 0 && in.head[0] >= '+' && in.head[0] <= '9' {
		return in, err
	}
	start := fmt.Sprintf("%x", in.head[:min(len(in.head), 8)])
	for _, c := range compressors {
		if c.magic().MatchString(start) {
			packed := &counter{Reader: in}
			unpacked, err := c.open(packed)
			if err != nil {
				return in, err
			}
			return peek(&expansion{counter{Reader: unpacked}, packed})
		}
	}
	return in, nil
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// An expansion fails once it has given far more bytes than it has taken.
type expansion struct {
	counter
	packed *counter
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.bytes > tabular.MaxUnpacked(e.packed.bytes) {
		return 0, fmt.Errorf("%d compressed bytes expand to over %d, which is past the limit; if that is right, decompress the file first", e.packed.bytes, e.bytes)
	}
	return e.counter.Read(p)
}

// decodeText brings text to line feeds and, if it is UTF-16, to UTF-8. The head
// then holds at least two lines, if there are two.
func decodeText(in input) (_ input, err error) {
	if wide := wideEncoding(in.head); wide != nil {
		in, err = peek(wide.NewDecoder().Reader(in))
	} else if bom := "\ufeff"; bytes.HasPrefix(in.head, []byte(bom)) {
		if _, err = io.CopyN(io.Discard, in, int64(len(bom))); err == nil {
			in, err = peek(in)
		}
	}
	switch {
	case err != nil:
		return in, err
	case in.whole && len(bytes.TrimSpace(in.head)) == 0:
		return in, errors.New("the file is empty")
	case bytes.HasPrefix(in.head, []byte("\xd0\xcf\x11\xe0")):
		return in, errors.New("a workbook in Excel's old .xls format, or encrypted; save it as .xlsx, without a password")
	case isBinary(in.head):
		return in, errors.New("a binary file of unknown kind; save it as CSV, LIBSVM text, Parquet, xlsx or .npy")
	case bytes.Count(in.head, []byte("\r")) > bytes.Count(in.head, []byte("\r\n")):
		in, err = peek(&lineFeeds{r: in})
	}
	for size := 4 * headSize; err == nil && !in.whole && size <= 4*maxLine && bytes.Count(in.head, []byte("\n")) < 3; size *= 4 {
		if bytes.IndexByte(in.head, '\n') < 0 && len(in.head) >= maxLine {
			break
		}
		in, err = in.longer(size)
	}
	return in, err
}

// wideEncoding returns the kind of UTF-16 that a text is in, or nil. Without a
// byte-order mark, every other byte of its first letters is 0.
func wideEncoding(head []byte) encoding.Encoding {
	switch start := string(head[:min(len(head), 6)]); {
	case len(start) >= 2 && (start[:2] == "\xff\xfe" || start[:2] == "\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case len(start) < 6:
	case start[1]|start[3]|start[5] == 0 && min(start[0], start[2], start[4]) >= '\t':
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start[0]|start[2]|start[4] == 0 && min(start[1], start[3], start[5]) >= '\t':
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// isBinary allows text the odd control character, as exports leave them.
func isBinary(head []byte) bool {
	head, controls := head[:min(len(head), 1<<14)], 0
	for _, b := range head {
		if b < '\t' || b > '\r' && b < 0x1a {
			controls++
		}
	}
	return controls > len(head)/100
}

// lineFeeds turns each carriage return, with any line feed after it, into a line feed.
type lineFeeds struct {
	r        io.Reader
	returned bool // the last byte was a carriage return
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	out := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			out = append(out, '\n')
		} else if b != '\n' || !l.returned {
			out = append(out, b)
		}
		l.returned = b == '\r'
	}
	return len(out), err
}
