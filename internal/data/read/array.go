package read

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/machine"
	"github.com/kernwright/kernwright/internal/number"
)

// An array is a dense array whose first dimension is the rows. The others are flattened.
type array struct {
	header npy.Header
	body   io.Reader
	file   *io.SectionReader // that the body is in, if its size is known
	// asTable makes it a table without a header, whose columns the options choose from.
	asTable bool
}

// numpyArray takes an array of up to two dimensions for a table.
func numpyArray(header npy.Header, body io.Reader) array {
	return array{header: header, body: body, asTable: len(header.Shape) <= 2}
}

// readNPY reads NumPy's format.
func (r *reader) readNPY(in input) error {
	header, err := npy.ReadHeader(in.stream)
	if err != nil {
		return err
	}
	a := numpyArray(header, in.stream)
	a.file = in.file
	return r.readArray(a)
}

// idxTypes gives NumPy's name for each number type of MNIST's file format.
var idxTypes = [256]string{0x08: "|u1", 0x09: "|i1", 0x0b: ">i2", 0x0c: ">i4", 0x0d: ">f4", 0x0e: ">f8"}

// isIDX looks for two zeros, the type, and the number of dimensions.
func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != "" && head[3] > 0
}

// readIDX reads MNIST's format.
func (r *reader) readIDX(in input) error {
	elementType, dimensions := idxTypes[in.head[2]], int(in.head[3])
	words := make([]uint32, 1+dimensions)
	if err := binary.Read(in.stream, binary.BigEndian, words); err != nil {
		return fmt.Errorf("the IDX header is cut short: %w", err)
	}
	var shape []int
	for _, n := range words[1:] {
		shape = append(shape, int(n))
	}
	header, err := npy.NewHeader(elementType, shape, false)
	if err != nil {
		return err
	}
	return r.readArray(array{header: header, body: in.stream, file: in.file})
}

func (r *reader) readArray(a array) error {
	if err := r.checkSize(a); err != nil {
		return err
	}
	h := a.header
	if a.asTable || !h.IsNumeric() {
		columns := slices.Repeat([]tabular.Column{{IsFloat32: h.IsFloat32()}}, h.Columns())
		if err := r.setColumns(columns, false); err != nil {
			return err
		}
	} else if h.IsBytes() {
		r.shared.Kind = dataset.Pixels
	}
	rowsBefore := 0
	for raw, err := range h.Rows(a.body, 1+table.BlockCells/h.Columns()) {
		if err != nil {
			return err
		}
		p, err := r.decodeRows(h, raw, rowsBefore)
		if err != nil {
			return err
		}
		if err := r.emit(p); err != nil {
			return err
		}
		rowsBefore += p.rows
	}
	return nil
}

// checkSize checks an array's declared shape before anything is allocated for it.
func (r *reader) checkSize(a array) error {
	h := a.header
	switch {
	case len(h.Shape) == 0 || h.Columns() == 0 || h.Columns() > dataset.MaxDenseColumns:
		return fmt.Errorf("shape %v is not rows of 1 to %d columns", h.Shape, dataset.MaxDenseColumns)
	case a.file != nil && int64(h.Bytes()) > a.file.Size():
		return fmt.Errorf("the file is cut short: shape %v needs %d bytes, and there are fewer than %d",
			h.Shape, h.Bytes(), a.file.Size())
	case !r.inBatches || h.Fortran:
		return machine.CheckRoom(float64(h.Bytes()), 0)
	}
	return nil
}

// decodeRows makes a part of some rows of an array, which follow so many others.
func (r *reader) decodeRows(h npy.Header, raw []byte, rowsBefore int) (part, error) {
	width := h.Columns()
	p := part{rows: len(raw) / h.Size / width, firstIndex: 1}
	switch {
	case r.shared.Columns != nil:
		w := table.NewWriter(r.shared.Columns, p.rows)
		areClasses := r.isLabelFile && h.IsBoolean() // features are 0 and 1, but classes have names
		j := 0
		for typed := range h.Cells(raw) {
			switch {
			case areClasses:
				w.SetValue(j, valueOf(tabular.Boolean(typed.Number != 0)))
			case isPlainNumber(typed):
				w.SetNumber(j, typed.Number)
			default:
				w.SetValue(j, valueOf(typed))
			}
			j++
			if j == width {
				w.EndRow()
				j = 0
			}
		}
		p.setCells(w)
	case r.shared.Kind == dataset.Pixels:
		p.pixels = raw
	default:
		values := make([]float64, p.rows*width)
		for at := range values {
			values[at] = h.Number(raw[at*h.Size:])
			if !number.Finite(values[at]) {
				place := diag.Place{Row: rowsBefore + at/width + 1, Column: strconv.Itoa(at%width + 1)}
				return part{}, diag.Errorf("the value is %v", values[at]).At(place)
			}
		}
		p.matrix = rows.Dense(p.rows, width, values)
	}
	return p, nil
}
