package data

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile reads the file at path, as [Read] does.
func ReadFile(path string, options ReadOptions) (*Dataset, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, options)
}

// Read reads a delimited table, LIBSVM text or an IDX array, plain or gzipped,
// and tells them apart by content. Messages call the source by name.
func Read(r io.Reader, name string, options ReadOptions) (*Dataset, error) {
	d := &Dataset{source: name, firstIndex: 1}
	in, err := open(r)
	if err != nil {
		return nil, d.errorf("%w", err)
	}
	switch {
	case isIDX(in.head):
		err = d.readIDX(in)
	case isLIBSVM(in.head):
		err = d.readLIBSVM(in)
	default:
		err = d.readTable(in, options)
	}
	if err != nil {
		return nil, err
	}
	return d.finish(options)
}

// readLabels reads a file that holds one label for each row.
func readLabels(path string) (*column, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	d := &Dataset{source: path}
	in, err := open(f)
	if err != nil {
		return nil, d.errorf("%w", err)
	}
	labels := &column{name: "label", spelling: map[float64]string{}}
	if !isIDX(in.head) {
		return labels, d.eachLine(in, func(_ int, line []byte) error {
			if label := string(bytes.TrimSpace(line)); label != "" {
				labels.add(Text(label), label)
			}
			return nil
		})
	}
	if err := d.readIDX(in); err != nil {
		return nil, err
	}
	if _, columns := d.array.Dims(); columns != 1 {
		return nil, d.errorf("%d values a row, where a labels file has one", columns)
	}
	var buffer []float64
	for i := range d.rows {
		labels.numbers = append(labels.numbers, d.array.view(i, &buffer).Values[0])
	}
	return labels, nil
}

// An input is a stream whose start can be looked at before it is read.
type input struct {
	io.Reader
	head  []byte
	whole bool // head is all there is
}

// headSize bounds the sample from which a format and its dialect are guessed.
const headSize = 1 << 20

func peek(r io.Reader) (input, error) {
	head, err := io.ReadAll(io.LimitReader(r, headSize))
	if len(head) < headSize {
		return input{bytes.NewReader(head), head, true}, err
	}
	return input{io.MultiReader(bytes.NewReader(head), r), head, false}, err
}

// open undoes compression, and brings text to UTF-8 with line feeds.
func open(r io.Reader) (input, error) {
	in, err := peek(r)
	if err == nil && bytes.HasPrefix(in.head, []byte("\x1f\x8b")) {
		var z *gzip.Reader
		if z, err = gzip.NewReader(in); err == nil {
			in, err = peek(z)
		}
	}
	if err != nil || isIDX(in.head) {
		return in, explain(err)
	}
	if hasByteOrderMark(in.head) {
		if in, err = peek(transform.NewReader(in, unicode.BOMOverride(transform.Nop))); err != nil {
			return in, explain(err)
		}
	}
	switch {
	case len(bytes.TrimSpace(in.head)) == 0 && in.whole:
		return in, errors.New("the file is empty")
	case bytes.IndexByte(in.head, 0) >= 0:
		return in, errors.New("a binary file of unknown kind; the formats are delimited text, LIBSVM text and IDX, plain or gzipped")
	case bytes.Count(in.head, []byte("\r")) > 2*bytes.Count(in.head, []byte("\n")):
		in, err = peek(carriageReturns{in})
	}
	return in, explain(err)
}

func hasByteOrderMark(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// explain rewords the error of a stream that ends too soon.
func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short: %w", err)
	}
	return err
}

// carriageReturns turns the line ends of classic Mac OS into line feeds.
type carriageReturns struct{ r io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// maxLine bounds the bytes in one line of LIBSVM text.
const maxLine = 1 << 30

// eachLine calls visit with each line and its number, and puts the place on any error.
func (d *Dataset) eachLine(r io.Reader, visit func(number int, line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	number := 1
	// After a failed read the scanner still yields the last, partial line.
	for ; lines.Scan() && lines.Err() == nil; number++ {
		if err := visit(number, lines.Bytes()); err != nil {
			return d.errorOnLine(number, "%w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return d.errorOnLine(number, "%w", explain(err))
	}
	return nil
}
