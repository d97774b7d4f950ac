package npy

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// Elements yields the body of an array of any shape in row-major order, a part at a time.
// A part is valid until the next.
func (h Header) Elements(r io.Reader) iter.Seq2[[]byte, error] {
	if h.Fortran && h.Bytes() > 0 {
		return h.Rows(r, 1+elementsAtATime/h.Columns())
	}
	var raw []byte
	return h.parts(r, product(h.Shape), elementsAtATime, func(_, count int) (_ []byte, err error) {
		raw, err = h.readBytes(raw[:0], r, count*h.Size)
		return raw, err
	})
}

// Rows yields the body in row-major order, so many rows at a time. The array
// must have rows of at least one element. In Fortran order it is read whole first.
func (h Header) Rows(r io.Reader, rowsAtATime int) iter.Seq2[[]byte, error] {
	var whole []byte
	return h.parts(r, h.Shape[0], rowsAtATime, func(first, count int) (raw []byte, err error) {
		if !h.Fortran {
			return h.readBytes(nil, r, count*h.Columns()*h.Size)
		}
		if whole == nil {
			whole, err = h.readBytes(nil, r, h.Bytes())
			if err != nil {
				return nil, err
			}
		}
		return h.transposed(whole, first, count), nil
	})
}

// parts yields what read gives for each run of so many items, and then checks that r has ended.
func (h Header) parts(r io.Reader, items, atATime int, read func(first, count int) ([]byte, error),
) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for first := 0; first < items; first += atATime {
			raw, err := read(first, min(atATime, items-first))
			if !yield(raw, err) || err != nil {
				return
			}
		}
		if err := h.checkEnd(r); err != nil {
			yield(nil, err)
		}
	}
}

// readBytes fills an empty buffer. It takes memory as the bytes arrive, and not as the header claims.
func (h Header) readBytes(body []byte, r io.Reader, size int) ([]byte, error) {
	const firstRead = 4 << 20
	for len(body) < size {
		had := len(body)
		more := min(size-had, max(had, firstRead))
		body = slices.Grow(body, more)[:had+more]
		_, err := io.ReadFull(r, body[had:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, h.errCutShort()
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}

func (h Header) errCutShort() error {
	return fmt.Errorf("the file is cut short: shape %v is more than the data", h.Shape)
}

// checkEnd reads to the end, which also makes a compressed stream verify its checksum.
func (h Header) checkEnd(r io.Reader) error {
	rest, err := io.ReadAll(io.LimitReader(r, 1))
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("the file goes on after its array: shape %v is less than the data", h.Shape)
	}
	return err
}

// transposed copies some rows out of a body in Fortran order.
func (h Header) transposed(body []byte, first, rows int) []byte {
	columns := h.Columns()
	out := make([]byte, rows*columns*h.Size)
	for j := range columns {
		column := body[(h.storedColumn(j)*h.Shape[0]+first)*h.Size:]
		for i := range rows {
			copy(out[(i*columns+j)*h.Size:][:h.Size], column[i*h.Size:])
		}
	}
	return out
}

// storedColumn returns where Fortran order puts a flattened column: its indices
// along the later dimensions are the same, and their order is reversed.
func (h Header) storedColumn(j int) int {
	stored := 0
	for _, size := range slices.Backward(h.Shape[1:]) {
		stored = stored*size + j%size
		j /= size
	}
	return stored
}
