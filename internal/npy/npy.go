// Package npy reads and writes little-endian, row-major arrays in NumPy's format.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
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

var headerPattern = regexp.MustCompile(`^\{'descr': '([^']*)', 'fortran_order': False, 'shape': \(([\d, ]*)\), \} *\n$`)

// Read reads an array that fills r. It first allocates for no more than
// expected bytes, so a false shape costs no memory.
func Read[T Element](r io.Reader, expected int64) (values []T, shape []int, err error) {
	shape, count, err := readHeader(r, describe[T]())
	if err != nil {
		return nil, nil, err
	}
	size := binary.Size(T(0))
	values = make([]T, 0, min(count, int(expected)/size))
	buffer := make([]byte, min(count, chunk)*size)
	for len(values) < count {
		n := min(count-len(values), chunk)
		if _, err := io.ReadFull(r, buffer[:n*size]); err != nil {
			return nil, nil, fmt.Errorf("shape %v is more than the data: %w", shape, err)
		}
		values = slices.Grow(values, n)[:len(values)+n]
		if _, err := binary.Decode(buffer, binary.LittleEndian, values[len(values)-n:]); err != nil {
			return nil, nil, err
		}
	}
	// Reading to the end also makes a zip entry verify its checksum.
	rest, err := io.ReadAll(io.LimitReader(r, 1))
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("shape %v is less than the data", shape)
	}
	return values, shape, err
}

func readHeader(r io.Reader, want string) (shape []int, count int, err error) {
	start := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:len(magic)]) != magic {
		return nil, 0, errors.New("not a NumPy array of format 1.0")
	}
	header := make([]byte, binary.LittleEndian.Uint16(start[len(magic):]))
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, 0, fmt.Errorf("the header is cut short: %w", err)
	}
	fields := headerPattern.FindStringSubmatch(string(header))
	if fields == nil || fields[1] != want {
		return nil, 0, fmt.Errorf("not a row-major array of type %s", want)
	}
	const most = 1 << 48
	count = 1
	for field := range strings.FieldsFuncSeq(fields[2], func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(field)
		if err != nil || float64(count)*float64(n) > most {
			return nil, 0, fmt.Errorf("shape (%s) is too large", fields[2])
		}
		shape, count = append(shape, n), count*n
	}
	return shape, count, nil
}
