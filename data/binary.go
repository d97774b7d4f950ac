package data

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/number"
)

// readNPY reads NumPy's format.
func (r *reader) readNPY(in input) error {
	h, err := npy.ReadHeader(in)
	if err != nil {
		return err
	}
	return r.readArray(in, in.file, h, len(h.Shape) <= 2)
}

// idxTypes are the number types of MNIST's file format, in NumPy's words.
var idxTypes = map[byte]string{0x08: "|u1", 0x09: "|i1", 0x0b: ">i2", 0x0c: ">i4", 0x0d: ">f4", 0x0e: ">f8"}

func isIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != "" && head[3] > 0
}

func (r *reader) readIDX(in input) error {
	words := make([]uint32, 1+int(in.head[3]))
	if err := binary.Read(in, binary.BigEndian, words); err != nil {
		return fmt.Errorf("the IDX header is cut short: %w", err)
	}
	var shape []int
	for _, n := range words[1:] {
		shape = append(shape, int(n))
	}
	h, err := npy.NewHeader(idxTypes[in.head[2]], shape, false)
	if err != nil {
		return err
	}
	return r.readArray(in, in.file, h, false)
}

// readArray reads the body of an array whose first dimension is the rows. The
// others are flattened. It can be read as a table without a header, whose
// columns the options choose from. The file gives its size, if it is not nil.
func (r *reader) readArray(body io.Reader, file *io.SectionReader, h npy.Header, asTable bool) error {
	if len(h.Shape) == 0 || h.Columns() == 0 || h.Columns() > maxDenseColumns {
		return fmt.Errorf("shape %v is not rows of 1 to %d columns", h.Shape, maxDenseColumns)
	}
	if file != nil && int64(h.Bytes()) > file.Size() {
		return fmt.Errorf("the file is cut short: shape %v needs %d bytes, and there are fewer than %d", h.Shape, h.Bytes(), file.Size())
	}
	if r.limit == 0 || h.Fortran {
		if err := r.checkMemory(float64(h.Bytes())); err != nil {
			return err
		}
	}
	if asTable || h.IsText() {
		if err := r.setColumns(make([]string, h.Columns()), false); err != nil {
			return err
		}
	} else if h.IsBytes() {
		r.kind = pixels
	}
	done := 0
	for raw, err := range h.Rows(body, 1+pageCells/h.Columns()) {
		if err != nil {
			return err
		}
		p, err := r.decode(h, raw, done)
		if done += p.rows; err == nil {
			err = r.emit(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decode makes a piece of some rows of an array, which follow so many others.
func (r *reader) decode(h npy.Header, raw []byte, done int) (piece, error) {
	columns := h.Columns()
	p := piece{rows: len(raw) / h.Size / columns, firstIndex: 1}
	switch {
	case r.columns != nil:
		w := newPageWriter(r.columns, p.rows)
		for at := 0; !w.full(); w.rows++ {
			for j := range columns {
				w.setValue(j, element(h, raw[at:at+h.Size]))
				at += h.Size
			}
		}
		p.page = w.page
	case r.kind == pixels:
		p.images = raw
	default:
		values := make([]float64, p.rows*columns)
		p.block = rows.Dense(p.rows, columns, values)
		for at := range values {
			if values[at] = h.Number(raw[at*h.Size:]); !number.Finite(values[at]) {
				return p, fmt.Errorf("row %d: value %d is %v", done+at/columns+1, at%columns+1, values[at])
			}
		}
	}
	return p, nil
}

func element(h npy.Header, raw []byte) Value {
	if h.IsText() {
		return Value{text: h.Text(raw)}
	}
	return Number(h.Number(raw))
}

// A record of CIFAR-10 is a label and three planes of 32 x 32 bytes.
const cifarRecord, cifarClasses = 1 + 3*32*32, 10

// isCIFAR goes by the labels and the length, as the format has no signature.
func isCIFAR(in input) bool {
	for at := 0; at < len(in.head); at += cifarRecord {
		if in.head[at] >= cifarClasses {
			return false
		}
	}
	return len(in.head) >= cifarRecord && (len(in.head)%cifarRecord == 0 || len(in.head) > 8*cifarRecord) && (in.head[0] != '\t' || isBinary(in.head))
}

func (r *reader) readCIFAR(in input) error {
	r.kind, r.targetGiven, r.target = pixels, true, &column{name: "label", use: categorical}
	record := make([]byte, cifarRecord)
	for done, more := 0, true; more; {
		w := newPageWriter([]*column{r.target}, 256)
		images := make([]byte, 0, w.stride*(cifarRecord-1))
		for ; !w.full(); w.rows, done = w.rows+1, done+1 {
			_, err := io.ReadFull(in, record)
			if more = !errors.Is(err, io.EOF); !more {
				break
			}
			if err == nil && record[0] >= cifarClasses {
				err = errors.New("the label is " + strconv.Itoa(int(record[0])))
			}
			if err != nil {
				return fmt.Errorf("image %d of what looks like a CIFAR-10 batch: %w", done+1, err)
			}
			w.setNumber(0, float64(record[0]))
			images = append(images, record[1:]...)
		}
		if err := r.emit(piece{rows: w.rows, page: w.page, images: images}); err != nil {
			return err
		}
	}
	return nil
}
