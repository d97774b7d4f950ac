// Package npy reads and writes arrays in NumPy's format, and reads archives of them.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/internal/pattern"
)

const (
	magic = "\x93NUMPY"
	// mostBytes keeps every product of an array's dimensions far from overflowing.
	mostBytes = 1 << 50
	// runeBytes is the size of a letter in a Unicode string.
	runeBytes = 4
	// elementsAtATime is how many are converted at once.
	elementsAtATime = 1 << 13
)

// A Header describes an array of numbers, booleans, times or fixed-length strings.
type Header struct {
	Type    string // as in "<f8"
	Shape   []int
	Fortran bool // the first index varies fastest
	Size    int  // of an element, in bytes

	kind  byte
	order binary.ByteOrder
	tick  tick // of a datetime64 or a timedelta64
}

var (
	knownType    = pattern.Lazy{Expr: `^[<>|=](f[248]|[iu][1248]|b1|[Mm]8|[US][1-9]\d{0,4})$`}
	typeField    = pattern.Lazy{Expr: `'descr': *'([^']*)'`}
	fortranField = pattern.Lazy{Expr: `'fortran_order': *(True|False)`}
	shapeField   = pattern.Lazy{Expr: `'shape': *\(([\dL, ]*)\)`}
)

var errNotAnArray = errors.New("not a NumPy array")

// NewHeader checks a type and a shape.
func NewHeader(elementType string, shape []int, fortran bool) (Header, error) {
	plainType, unit, _ := strings.Cut(elementType, "[")
	tick, isTime := parseTick(unit)
	if !knownType.Match(plainType) || isTime != strings.ContainsAny(plainType, "Mm") {
		return Header{}, fmt.Errorf("the array's type, %q, is not one of real numbers, times or strings; "+
			"convert it with astype(float) or astype(str)", elementType)
	}
	h := Header{
		Type:    elementType,
		Shape:   shape,
		Fortran: fortran && len(shape) > 1,
		kind:    elementType[1],
		order:   binary.LittleEndian,
		tick:    tick,
	}
	if elementType[0] == '>' {
		h.order = binary.BigEndian
	}
	h.Size, _ = strconv.Atoi(plainType[2:]) // the pattern has checked it
	if h.kind == 'U' {
		h.Size *= runeBytes
	}
	size := float64(h.Size)
	for _, n := range shape {
		size *= float64(max(n, 1))
	}
	if size > mostBytes {
		return Header{}, fmt.Errorf("shape %v is too large", shape)
	}
	return h, nil
}

// ReadHeader reads up to the first element.
func ReadHeader(r io.Reader) (Header, error) {
	text, err := readHeaderText(r)
	if err != nil {
		return Header{}, err
	}
	elementType, hasType := typeField.Group(text)
	fortran, hasOrder := fortranField.Group(text)
	dimensions, hasShape := shapeField.Group(text)
	if !hasType || !hasOrder || !hasShape {
		return Header{}, errors.New(
			"the array has named fields, or a damaged header; save a plain array, or a table as CSV or Parquet")
	}
	var shape []int
	for digits := range strings.FieldsFuncSeq(dimensions, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits) // out of range gives the largest int, which is refused
		shape = append(shape, n)
	}
	return NewHeader(elementType, shape, fortran == "True")
}

// readHeaderText returns the Python dictionary that describes the array.
func readHeaderText(r io.Reader) (string, error) {
	const newestVersion = 3
	var start struct {
		Magic        [len(magic)]byte
		Major, Minor byte
		Length       uint16
	}
	err := binary.Read(r, binary.LittleEndian, &start)
	if err != nil || string(start.Magic[:]) != magic || start.Major < 1 || start.Major > newestVersion {
		return "", errNotAnArray
	}
	if start.Major > 1 { // the length has two more bytes, which no plain array needs
		var high uint16
		if err := binary.Read(r, binary.LittleEndian, &high); err != nil || high != 0 {
			return "", errNotAnArray
		}
	}
	text := make([]byte, start.Length)
	if _, err := io.ReadFull(r, text); err != nil {
		return "", fmt.Errorf("the header is cut short: %w", err)
	}
	return string(text), nil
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

// IsNumeric reports whether the elements are numbers or booleans, and so fit [Header.Number].
func (h Header) IsNumeric() bool { return strings.IndexByte("fiub", h.kind) >= 0 }

// IsFloat32 reports whether the elements are of that type.
func (h Header) IsFloat32() bool { return h.kind == 'f' && h.Size == 4 }

// IsBoolean reports whether the elements are booleans.
func (h Header) IsBoolean() bool { return h.kind == 'b' }

// IsBytes reports whether the elements are numbers from 0 to 255.
func (h Header) IsBytes() bool { return h.kind == 'u' && h.Size == 1 }
