package model

import (
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/number"
)

// An arrayReader reads the arrays of a .kw or an .npz file, of whatever type and order.
// It keeps its first error, and what it returns after that means nothing.
type arrayReader struct {
	arrays *npy.Archive
	err    error
}

// keep records an error, if it is the first.
func (r *arrayReader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

// blame is keep for an error that does not name its array yet.
func (r *arrayReader) blame(name string, err error) {
	if err != nil {
		r.keep(fmt.Errorf("%s: %w", name, err))
	}
}

// hasCount reports whether an array has as many values as it should, and is an error if not.
func (r *arrayReader) hasCount(name string, count, want int) bool {
	if count != want {
		r.blame(name, fmt.Errorf("%d values, where %d are needed", count, want))
	}
	return count == want
}

// numbers reads finite numbers, in any shape.
func (r *arrayReader) numbers(name string) []float64 {
	values, _, err := r.arrays.Numbers(name)
	r.keep(err)
	if at := slices.IndexFunc(values, func(x float64) bool { return !number.Finite(x) }); at >= 0 {
		r.blame(name, fmt.Errorf("element %d is not a finite number", at))
	}
	return values
}

// vector returns n numbers, or nil.
func (r *arrayReader) vector(name string, n int) []float64 {
	values := r.numbers(name)
	if !r.hasCount(name, len(values), n) {
		return nil
	}
	return values
}

// scalar reads an array of one number, which may be absent.
func (r *arrayReader) scalar(name string, ifAbsent float64) float64 {
	if !r.arrays.Has(name) {
		return ifAbsent
	}
	if values := r.vector(name, 1); values != nil {
		return values[0]
	}
	return ifAbsent
}

// whole is scalar for a count or an index.
func (r *arrayReader) whole(name string, ifAbsent int) int {
	if !r.arrays.Has(name) {
		return ifAbsent
	}
	values, err := r.arrays.Indices(name)
	r.keep(err)
	if !r.hasCount(name, len(values), 1) {
		return ifAbsent
	}
	return int(values[0])
}

// words reads strings, or numbers as strings.
func (r *arrayReader) words(name string) []string {
	h, body, err := r.arrays.Open(name)
	if err != nil {
		r.keep(err)
		return nil
	}
	defer body.Close()
	var words []string
	for elements, err := range h.Elements(body) {
		if err != nil {
			r.blame(name, err)
			return nil
		}
		for c := range h.Cells(elements) {
			if c.IsNumber() && c.Text == "" {
				words = append(words, data.Number(c.Number).String())
			} else {
				words = append(words, c.Text)
			}
		}
	}
	return words
}

// word reads an array of one string.
func (r *arrayReader) word(name string) string {
	words := r.words(name)
	if !r.hasCount(name, len(words), 1) {
		return ""
	}
	return words[0]
}

// matrix reads a matrix in whichever form the file has it.
func (r *arrayReader) matrix(name string, columns int) *data.Matrix {
	if r.arrays.Has(name + "_data") {
		return r.sparse(name, columns)
	}
	return r.dense(name, columns)
}

// dense reads a matrix from one array, which may have any number of columns if that is given as 0.
func (r *arrayReader) dense(name string, columns int) *data.Matrix {
	values, shape, err := r.arrays.Numbers(name)
	if err != nil {
		r.keep(err)
		return nil
	}
	// Without columns, a shape could claim any number of rows.
	isMatrix := len(shape) == 2 && shape[0] <= max(len(values), 1)
	if !isMatrix || columns > 0 && shape[1] != columns {
		const format = "shape %v is not that of a matrix that fits the other arrays; it may need transposing"
		r.blame(name, fmt.Errorf(format, shape))
		return nil
	}
	m, err := data.NewDense(shape[0], shape[1], values)
	r.blame(name, err)
	return m
}

// sparse reads a matrix from the three arrays of SciPy's CSR form.
func (r *arrayReader) sparse(name string, columns int) *data.Matrix {
	return r.sparseWith(name+"_data", name, columns)
}

// sparseWith is sparse for values in an array of any name.
func (r *arrayReader) sparseWith(values, name string, columns int) *data.Matrix {
	csr, err := r.arrays.CSRWith(values, name+"_")
	if err != nil {
		r.keep(err)
		return nil
	}
	m, err := data.NewSparse(columns, csr.Start, csr.Index, csr.Values)
	r.blame(name, err)
	return m
}
