package data

import (
	"encoding/binary"
	"io"
	"math"
)

// An idxType is one of the number types of MNIST's file format.
type idxType struct {
	size   int
	decode func([]byte) float64
}

const idxUnsignedByte = 0x08

var idxTypes = map[byte]idxType{
	idxUnsignedByte: {size: 1},
	0x09:            {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	0x0b:            {2, func(b []byte) float64 { return float64(int16(binary.BigEndian.Uint16(b))) }},
	0x0c:            {4, func(b []byte) float64 { return float64(int32(binary.BigEndian.Uint32(b))) }},
	0x0d:            {4, func(b []byte) float64 { return float64(math.Float32frombits(binary.BigEndian.Uint32(b))) }},
	0x0e:            {8, func(b []byte) float64 { return math.Float64frombits(binary.BigEndian.Uint64(b)) }},
}

func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]].size > 0 && head[3] > 0
}

// readIDX reads an array whose first dimension is the rows. The others are flattened.
func (d *Dataset) readIDX(in input) error {
	code, shape := in.head[2], make([]uint32, 1+int(in.head[3]))
	if err := binary.Read(in, binary.BigEndian, shape); err != nil {
		return d.errorf("the IDX header is cut short: %w", err)
	}
	rows, columns := float64(shape[1]), 1.0
	for _, n := range shape[2:] {
		columns *= float64(n)
	}
	element := idxTypes[code]
	size := rows * columns * float64(element.size)
	if !(columns >= 1 && columns <= maxColumns && size < 1<<50) {
		return d.errorf("the IDX header declares an impossible shape, %v", shape[1:])
	}
	// Memory grows with what arrives, not with what the header claims.
	body, err := io.ReadAll(io.LimitReader(in, int64(size)+1))
	switch {
	case err != nil:
		return d.errorf("%w", explain(err))
	case len(body) < int(size):
		return d.errorf("the file is cut short: shape %v needs %d bytes, and there are %d", shape[1:], int(size), len(body))
	case len(body) > int(size):
		return d.errorf("the file goes on after the %d bytes that shape %v needs", int(size), shape[1:])
	}
	d.rows = int(rows)
	if code == idxUnsignedByte {
		d.array, d.kind = images{body, int(columns)}, pixels
		return nil
	}
	values := make([]float64, len(body)/element.size)
	for i := range values {
		values[i] = element.decode(body[i*element.size:])
	}
	if d.array, err = NewDense(d.rows, int(columns), values); err != nil {
		return d.errorf("%w", err)
	}
	return nil
}

// images is an array of unsigned bytes.
type images struct {
	bytes   []byte
	columns int
}

func (m images) Dims() (rows, columns int) { return len(m.bytes) / m.columns, m.columns }

func (m images) view(i int, buffer *[]float64) Row {
	if len(*buffer) != m.columns {
		*buffer = make([]float64, m.columns)
	}
	values := *buffer
	for j, b := range m.bytes[i*m.columns:][:len(values)] {
		values[j] = float64(b)
	}
	return Row{Values: values}
}
