package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Element is a number type that an array can be written in.
type Element interface {
	float64 | float32 | int64 | int32 | uint8
}

// typeName returns NumPy's name for T.
func typeName[T Element]() string {
	size := binary.Size(T(0))
	switch half := T(1) / 2; {
	case half != 0:
		return "<f" + strconv.Itoa(size)
	case size == 1:
		return "|u1"
	default:
		return "<i" + strconv.Itoa(size)
	}
}

// Write writes an array of the given shape, whose elements are the parts joined.
func Write[T Element](w io.Writer, shape []int, parts ...[]T) error {
	return WriteSeq(w, shape, slices.Values(parts))
}

// WriteSeq is [Write] for parts that come one after another.
func WriteSeq[T Element](w io.Writer, shape []int, parts iter.Seq[[]T]) error {
	buffer := encodeHeader(typeName[T](), shape)
	for part := range parts {
		for values := range slices.Chunk(part, elementsAtATime) {
			var err error
			buffer, err = binary.Append(buffer, binary.LittleEndian, values)
			if err != nil {
				return err
			}
			if len(buffer) < elementsAtATime {
				continue
			}
			if _, err := w.Write(buffer); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	_, err := w.Write(buffer)
	return err
}

// encodeHeader returns a header of version 1.0, padded so that the body is aligned.
func encodeHeader(elementType string, shape []int) []byte {
	const (
		start       = magic + "\x01\x00"
		lengthBytes = 2
		alignment   = 64
	)
	var dimensions strings.Builder
	for _, n := range shape {
		dimensions.WriteString(strconv.Itoa(n) + ",")
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", elementType, &dimensions)
	text += strings.Repeat(" ", alignment-1-(len(start)+lengthBytes+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text)))
	return append(header, text...)
}
