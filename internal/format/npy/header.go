package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Header describes an array of numbers, booleans or fixed-length strings.
type Header struct {
	Type    string // as in "<f8"
	Shape   []int
	Fortran bool // the first index varies fastest
	Size    int  // of an element, in bytes

	kind  byte
	order binary.ByteOrder
}

var (
	typePattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[<>|=](f[248]|[iu][1248]|b1|[US][1-9]\d{0,4})$`) })
	typeField     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'descr': *'([^']*)'`) })
	fortranField  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'fortran_order': *(True|False)`) })
	shapeField    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'shape': *\(([\dL, ]*)\)`) })
	errNotAnArray = errors.New("not a NumPy array")
)

// NewHeader checks a type and a shape.
func NewHeader(elementType string, shape []int, fortran bool) (Header, error) {
	if !typePattern().MatchString(elementType) {
		return Header{}, fmt.Errorf("the array's type, %q, is not one of real numbers or of strings; convert it with astype(float) or astype(str)", elementType)
	}
	h := Header{Type: elementType, Shape: shape, Fortran: fortran && len(shape) > 1, kind: elementType[1], order: binary.LittleEndian}
	if elementType[0] == '>' {
		h.order = binary.BigEndian
	}
	if h.Size, _ = strconv.Atoi(elementType[2:]); h.kind == 'U' { // the pattern has checked it
		h.Size *= 4
	}
	size := float64(h.Size)
	for _, n := range shape {
		size *= float64(max(n, 1))
	}
	if size > 1<<50 {
		return h, fmt.Errorf("shape %v is too large", shape)
	}
	return h, nil
}

// ReadHeader reads up to the first element.
func ReadHeader(r io.Reader) (Header, error) {
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != magic[:6] || start[6] < 1 || start[6] > 3 {
		return Header{}, errNotAnArray
	}
	if start[6] > 1 { // the length has four bytes
		if _, err := io.ReadFull(r, start[10:]); err != nil || start[10]|start[11] != 0 {
			return Header{}, errNotAnArray
		}
	}
	text := make([]byte, binary.LittleEndian.Uint16(start[8:]))
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, fmt.Errorf("the header is cut short: %w", err)
	}
	elementType, fortran, dimensions := typeField().FindSubmatch(text), fortranField().FindSubmatch(text), shapeField().FindSubmatch(text)
	if elementType == nil || fortran == nil || dimensions == nil {
		return Header{}, errors.New("the array has named fields, or a damaged header; save a plain array, or a table as CSV or Parquet")
	}
	var shape []int
	for field := range strings.FieldsFuncSeq(string(dimensions[1]), func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(field) // out of range gives the largest int, which is refused
		shape = append(shape, n)
	}
	return NewHeader(string(elementType[1]), shape, string(fortran[1]) == "True")
}

func product(numbers []int) int {
	p := 1
	for _, n := range numbers {
		p *= n
	}
	return p
}

// Bytes returns the size of the array's body.
func (h Header) Bytes() int { return product(h.Shape) * h.Size }

// Columns returns the number of elements for each value of the first index.
func (h Header) Columns() int { return product(h.Shape[min(1, len(h.Shape)):]) }

// IsText reports whether the elements are strings.
func (h Header) IsText() bool { return h.kind == 'U' || h.kind == 'S' }

// IsBytes reports whether the elements are numbers from 0 to 255.
func (h Header) IsBytes() bool { return h.kind == 'u' && h.Size == 1 }

// Text decodes one string.
func (h Header) Text(element []byte) string {
	if h.kind == 'S' {
		return string(bytes.TrimRight(element, "\x00"))
	}
	var runes []rune
	for letter := range slices.Chunk(element, 4) {
		runes = append(runes, rune(h.order.Uint32(letter)))
	}
	return strings.TrimRight(string(runes), "\x00")
}

// Number decodes the number at the start of b.
func (h Header) Number(b []byte) float64 {
	bits := uint64(b[0])
	switch h.Size {
	case 2:
		bits = uint64(h.order.Uint16(b))
	case 4:
		bits = uint64(h.order.Uint32(b))
	case 8:
		bits = h.order.Uint64(b)
	}
	switch unused := 64 - 8*h.Size; {
	case h.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case h.kind != 'f':
		return float64(bits)
	case h.Size == 8:
		return math.Float64frombits(bits)
	case h.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return Half(uint16(bits))
}

// Half decodes a float16.
func Half(bits uint16) float64 {
	// In float32's layout the value is 2^112 too small, subnormal or not.
	wide := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		wide |= 0xff << 23
	}
	return float64(math.Float32frombits(wide)) * 0x1p112
}

// ReadBody reads all the elements, as they are stored. Its memory grows with
// what arrives, and not with what the header claims.
func (h Header) ReadBody(r io.Reader) ([]byte, error) {
	body, err := h.readSome(r, h.Bytes())
	if err != nil {
		return nil, err
	}
	return body, h.checkEnd(r)
}

func (h Header) readSome(r io.Reader, size int) ([]byte, error) {
	var body []byte
	for len(body) < size {
		n := min(size-len(body), max(len(body), 4<<20))
		body = slices.Grow(body, n)[:len(body)+n]
		if _, err := io.ReadFull(r, body[len(body)-n:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, h.errCutShort()
		} else if err != nil {
			return nil, err
		}
	}
	return body, nil
}

// checkEnd reads to the end, which also makes a compressed stream verify its checksum.
func (h Header) checkEnd(r io.Reader) error {
	rest, err := io.ReadAll(io.LimitReader(r, 1))
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("the file goes on after its array: shape %v is less than the data", h.Shape)
	}
	return err
}

// Rows yields the body in row-major order, so many rows at a time. The array
// must have rows of at least one element. In Fortran order it is read whole first.
func (h Header) Rows(r io.Reader, batch int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		rowBytes := h.Columns() * h.Size
		next := func(_, rows int) ([]byte, error) { return h.readSome(r, rows*rowBytes) }
		if h.Fortran {
			body, err := h.readSome(r, h.Bytes())
			next = func(first, rows int) ([]byte, error) {
				if err != nil {
					return nil, err
				}
				return h.transposed(body, first, rows), nil
			}
		}
		for first := 0; first < h.Shape[0]; first += batch {
			if raw, err := next(first, min(batch, h.Shape[0]-first)); !yield(raw, err) || err != nil {
				return
			}
		}
		if err := h.checkEnd(r); err != nil {
			yield(nil, err)
		}
	}
}

// transposed copies some rows out of a body in Fortran order.
func (h Header) transposed(body []byte, first, rows int) []byte {
	columns := h.Columns()
	out := make([]byte, rows*columns*h.Size)
	for j := range columns {
		// Read j's digits from the last dimension back, and write them the other way round.
		stored := 0
		for rest, d := j, len(h.Shape)-1; d > 0; rest, d = rest/h.Shape[d], d-1 {
			stored = stored*h.Shape[d] + rest%h.Shape[d]
		}
		column := body[(stored*h.Shape[0]+first)*h.Size:]
		for i := range rows {
			copy(out[(i*columns+j)*h.Size:][:h.Size], column[i*h.Size:])
		}
	}
	return out
}

// ReadRowMajor is ReadBody with the last index varying fastest.
func (h Header) ReadRowMajor(r io.Reader) ([]byte, error) {
	body, err := h.ReadBody(r)
	if err != nil || !h.Fortran || len(body) == 0 {
		return body, err
	}
	return h.transposed(body, 0, h.Shape[0]), nil
}

func (h Header) errCutShort() error {
	return fmt.Errorf("the file is cut short: shape %v is more than the data", h.Shape)
}

// Elements yields the body of an array of any shape in row-major order, a part at a time.
func (h Header) Elements(r io.Reader) iter.Seq2[[]byte, error] {
	if !h.Fortran || h.Bytes() == 0 {
		h.Shape = []int{h.Bytes() / h.Size}
		h.Fortran = false
	}
	return h.Rows(r, 1+chunk/h.Columns())
}
