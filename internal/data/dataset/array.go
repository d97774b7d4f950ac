package dataset

import (
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Kind is the way in which a format holds its numbers.
type Kind uint8

const (
	// Dense has every cell, as a table does.
	Dense Kind = iota
	// Pixels is dense, and of bytes.
	Pixels
	// Sparse has only its nonzero entries, within a known width.
	Sparse
	// Indexed is LIBSVM's: sparse, and as wide as its largest index.
	Indexed
)

// An Array is rows of numbers: [Numbers] or [Images].
type Array interface {
	// Width returns the number of columns.
	Width() int
	// Row returns row i. It may use the buffer's memory, which it makes if it must.
	Row(i int, buffer *[]float64) rows.Row
	// Select returns a copy of the given rows.
	Select(indices []int) Array
}

// Matrix returns the matrix that an array's numbers are in, or nil if they are in none.
func (d *Dataset) Matrix() *rows.Matrix {
	numbers, _ := d.Array.(Numbers)
	return numbers.Matrix
}

// Numbers is the array of a matrix.
type Numbers struct{ Matrix *rows.Matrix }

// Width implements [Array].
func (a Numbers) Width() int {
	_, width := a.Matrix.Dims()
	return width
}

// Row implements [Array].
func (a Numbers) Row(i int, _ *[]float64) rows.Row { return a.Matrix.Row(i) }

// Select implements [Array].
func (a Numbers) Select(indices []int) Array { return Numbers{Matrix: a.Matrix.Select(indices)} }

// Images is an array whose numbers stay as bytes until they are encoded.
type Images struct {
	width  int
	blocks [][]byte
	ends   seq.Ends
}

// NewImages returns the array whose rows lie one after another in the blocks, which it keeps.
func NewImages(width int, blocks ...[]byte) *Images {
	a := &Images{width: width, blocks: blocks}
	for _, block := range blocks {
		a.ends.Add(len(block) / width)
	}
	return a
}

func (a *Images) pixels(i int) []byte {
	block, row := a.ends.Find(i)
	return a.blocks[block][row*a.width:][:a.width]
}

// Width implements [Array].
func (a *Images) Width() int { return a.width }

// Row implements [Array].
func (a *Images) Row(i int, buffer *[]float64) rows.Row {
	if len(*buffer) != a.width {
		*buffer = make([]float64, a.width)
	}
	values := *buffer
	for j, pixel := range a.pixels(i) {
		values[j] = float64(pixel)
	}
	return rows.Row{Values: values}
}

// Select implements [Array].
func (a *Images) Select(indices []int) Array {
	block := make([]byte, 0, len(indices)*a.width)
	for _, i := range indices {
		block = append(block, a.pixels(i)...)
	}
	return NewImages(a.width, block)
}
