// Package table stores the raw cells of a table, at eight bytes a cell. A [Writer]
// fills a [Block] of rows, a [Store] lists blocks, and a [Column] is a view of a store.
package table

import (
	"math"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/format/decimal"
)

// BlockCells is the size of a block where nothing else sets it.
const BlockCells = 1 << 17

// A Block holds a run of rows, column by column. A cell is a float64. NaN stands
// for a cell that is not a plain number: its payload is 0 if the cell is missing,
// the bit isForm and a [decimal.Form] for a padded number, or else 1 + an index into texts.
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
	isQuoted bool
}

const (
	quietNaN = 0x7ff8 << 48
	isForm   = 1 << decimal.FormBits
)

func nanWith(payload uint64) float64 { return math.Float64frombits(quietNaN | payload) }

func payloadOf(stored float64) uint64 { return math.Float64bits(stored) &^ quietNaN }

// Bytes returns about how much memory the block takes.
func (b *Block) Bytes() int64 {
	const cellBytes, textBytes = 8, 64
	return int64(cellBytes*len(b.cells) + textBytes*len(b.texts))
}

// DropLast takes so many rows off the end.
func (b *Block) DropLast(rows int) { b.rows -= rows }

func (b *Block) column(j int) []float64 { return b.cells[j*b.stride:][:b.rows] }

// textOf returns a cell's entry among the texts, or nil if it has none.
func (b *Block) textOf(stored float64) *text {
	payload := payloadOf(stored)
	if !math.IsNaN(stored) || payload == 0 || payload&isForm != 0 {
		return nil
	}
	return &b.texts[payload-1]
}

func (b *Block) isQuotedNumber(stored float64) bool {
	t := b.textOf(stored)
	return t != nil && t.isQuoted && t.value.IsNumber()
}

// valueOf returns what a cell that is NaN means.
func (b *Block) valueOf(stored float64) cell.Value {
	switch payload := payloadOf(stored); {
	case payload == 0:
		return cell.Value{}
	case payload&isForm != 0:
		return cell.Number(decimal.Form(payload &^ isForm).Number())
	default:
		return b.texts[payload-1].value
	}
}

// spellingOf returns how a cell that is NaN was written.
func (b *Block) spellingOf(stored float64) string {
	switch payload := payloadOf(stored); {
	case payload == 0:
		return ""
	case payload&isForm != 0:
		return decimal.Form(payload &^ isForm).Numeral()
	default:
		return b.texts[payload-1].spelling
	}
}
