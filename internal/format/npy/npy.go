// Package npy reads and writes arrays in NumPy's format.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Element is a number type that an array can hold.
type Element interface{ float64 | int32 | int64 }

const magic = "\x93NUMPY\x01\x00"

// chunk is the number of elements converted at a time.
const chunk = 1 << 16

// describe returns NumPy's name for T.
func describe[T Element]() string {
	if half := T(1) / 2; half != 0 {
		return "<f8"
	}
	return "<i" + strconv.Itoa(binary.Size(T(0)))
}

// Write writes an array of the given shape, whose elements are the parts joined.
func Write[T Element](w io.Writer, shape []int, parts ...[]T) error {
	var dimensions strings.Builder
	for _, n := range shape {
		dimensions.WriteString(strconv.Itoa(n) + ",")
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", describe[T](), &dimensions)
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n" // aligns the data
	buffer := append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...)
	for _, part := range parts {
		for values := range slices.Chunk(part, chunk) {
			var err error
			if buffer, err = binary.Append(buffer, binary.LittleEndian, values); err != nil {
				return err
			}
			if len(buffer) >= chunk {
				if _, err := w.Write(buffer); err != nil {
					return err
				}
				buffer = buffer[:0]
			}
		}
	}
	_, err := w.Write(buffer)
	return err
}

// Read reads a row-major array of type T that fills r. It first allocates for no
// more than expected bytes, so a false shape costs no memory.
func Read[T Element](r io.Reader, expected int64) (values []T, shape []int, err error) {
	h, err := ReadHeader(r)
	if err != nil {
		return nil, nil, err
	}
	if h.Type != describe[T]() || h.Fortran {
		return nil, nil, fmt.Errorf("not a row-major array of type %s", describe[T]())
	}
	count := h.Bytes() / h.Size
	values = make([]T, 0, min(count, int(expected)/h.Size))
	for len(values) < count {
		n := min(count-len(values), chunk)
		raw, err := h.readSome(r, n*h.Size)
		if err != nil {
			return nil, nil, err
		}
		values = slices.Grow(values, n)[:len(values)+n]
		if _, err := binary.Decode(raw, binary.LittleEndian, values[len(values)-n:]); err != nil {
			return nil, nil, err
		}
	}
	return values, h.Shape, h.checkEnd(r)
}
