package model

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/number"
)

// An npzReader reads arrays of whatever type and order another program gave them.
type npzReader struct{ *archiveReader }

func (a npzReader) has(name string) bool {
	return slices.ContainsFunc(a.zip.File, func(f *zip.File) bool { return f.Name == name+".npy" })
}

// elements visits the elements of an array in row-major order, and returns its shape.
func (a npzReader) elements(name string, visit func(h npy.Header, element []byte) error) (shape []int) {
	if !a.has(name) {
		a.blame(name, errors.New("the array is missing"))
	}
	a.read(name+".npy", func(r io.Reader) error {
		h, err := npy.ReadHeader(r)
		if err != nil {
			return err
		}
		if shape = h.Shape; len(shape) > 2 {
			return fmt.Errorf("shape %v has more than two dimensions", shape)
		}
		body, err := h.ReadRowMajor(r)
		for ; err == nil && len(body) > 0; body = body[h.Size:] {
			err = visit(h, body[:h.Size])
		}
		return err
	})
	return shape
}

func (a npzReader) numbers(name string) (values []float64, shape []int) {
	shape = a.elements(name, func(h npy.Header, element []byte) error {
		if h.IsText() || !number.Finite(h.Number(element)) {
			return fmt.Errorf("element %d is not a finite number", len(values))
		}
		values = append(values, h.Number(element))
		return nil
	})
	return values, shape
}

// words reads strings, or numbers as strings.
func (a npzReader) words(name string) (words []string) {
	a.elements(name, func(h npy.Header, element []byte) error {
		if h.IsText() {
			words = append(words, h.Text(element))
		} else {
			words = append(words, data.Number(h.Number(element)).String())
		}
		return nil
	})
	return words
}

// exactly returns the values if there are n of them, and otherwise nil.
func exactly[T any](a npzReader, name string, values []T, n int) []T {
	if len(values) != n {
		a.blame(name, fmt.Errorf("%d values, where %d are needed", len(values), n))
		return nil
	}
	return values
}

func (a npzReader) word(name string) string {
	return append(exactly(a, name, a.words(name), 1), "")[0]
}

func (a npzReader) vector(name string, n int) []float64 {
	values, _ := a.numbers(name)
	return exactly(a, name, values, n)
}

func (a npzReader) scalar(name string, absent float64) float64 {
	if !a.has(name) {
		return absent
	}
	return append(a.vector(name, 1), absent)[0]
}

func (a npzReader) whole(name string, absent int) int {
	return append(indices[int](a, name, a.scalar(name, float64(absent))), absent)[0]
}

func indices[T int | int32](a npzReader, name string, values ...float64) (whole []T) {
	for _, v := range values {
		if v != math.Trunc(v) || v < 0 || v > math.MaxInt32 {
			a.blame(name, fmt.Errorf("%v is not a whole number from 0 to %d", v, math.MaxInt32))
			return nil
		}
		whole = append(whole, T(v))
	}
	return whole
}

// matrix reads an array, or the three arrays of SciPy's CSR form. An array may
// have any number of columns if that is given as 0.
func (a npzReader) matrix(name string, columns int) (m *data.Matrix) {
	var err error
	if a.has(name + "_data") {
		values, _ := a.numbers(name + "_data")
		index, _ := a.numbers(name + "_indices")
		start, _ := a.numbers(name + "_indptr")
		m, err = data.NewSparse(columns, indices[int](a, name+"_indptr", start...), indices[int32](a, name+"_indices", index...), values)
	} else if values, shape := a.numbers(name); len(shape) != 2 || shape[0] > max(len(values), 1) || columns > 0 && shape[1] != columns {
		err = fmt.Errorf("shape %v is not that of a matrix that fits the other arrays; it may need transposing", shape)
	} else {
		m, err = data.NewDense(shape[0], shape[1], values)
	}
	a.blame(name, err)
	return m
}
