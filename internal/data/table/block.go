// Package table stores the raw cells of a table, at eight bytes a cell. A [Writer]
// fills a [Block] of rows, a [Store] lists blocks, and a [Column] is a view of a store.
package table

import (
	"math"

	"github.com/kernwright/kernwright/internal/data/cell"
)

// BlockCells is the size of a block where nothing else sets it.
const BlockCells = 1 << 17

// A Block holds a run of rows, column by column. A cell is a float64. NaN stands
// for a cell that is not a plain number: its payload is 0 if the cell is missing,
// or else 1 + an index into texts.
type Block struct {
	rows   int
	stride int // the rows that there is room for
	cells  []float64
	texts  []text
}

// A text is a cell as it was written, and what that means.
type text struct {
	spelling string
	value    cell.Value
}

const quietNaN = 0x7ff8 << 48

func nanWith(payload int) float64 { return math.Float64frombits(quietNaN | uint64(payload)) }

// Bytes returns about how much memory the block takes.
func (b *Block) Bytes() int64 {
	const cellBytes, textBytes = 8, 64
	return int64(cellBytes*len(b.cells) + textBytes*len(b.texts))
}

func (b *Block) column(j int) []float64 { return b.cells[j*b.stride:][:b.rows] }

// textOf returns the text of a cell that is NaN.
func (b *Block) textOf(stored float64) text {
	payload := math.Float64bits(stored) &^ quietNaN
	if payload == 0 {
		return text{}
	}
	return b.texts[payload-1]
}
