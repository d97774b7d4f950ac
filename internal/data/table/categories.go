package table

import (
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/data/cell"
)

// An identity gives a cell a key that the same cells share, and a name. It gets the
// cell both as it is meant and as it was written.
type identity func(meant, written cell.Value) (key cell.Value, name string)

// Categories returns the column's different cells, spelled and ordered as they first
// appear, and each row's index among them, or -1 if its cell is missing. Once it has
// more than limit it stops, so that the last row is the one that was too many.
//
// Cells are the same if they are written alike. Beyond that, only 1, +1 and 1.0 in a
// column of bare numbers are, and yes and YES in delimited labels that are all booleans.
func (c *Column) Categories(limit int) (names []string, codes []int) {
	return c.categories(limit, c.ownIdentity())
}

// CategoriesAmong is [Column.Categories], but a cell that matches one of the known names takes it.
func (c *Column) CategoriesAmong(known []string, index cell.Index, limit int) (names []string, codes []int) {
	own := c.ownIdentity()
	return c.categories(limit, func(meant, written cell.Value) (cell.Value, string) {
		k, found := index.Find(written)
		if bit := slices.Index([]string{"false", "true"}, written.Text()); !found && bit >= 0 {
			k, found = index.Find(cell.Number(float64(bit))) // as NumPy's booleans may have been read
		}
		if found {
			return cell.Text(known[k]), known[k]
		}
		return own(meant, written)
	})
}

func (c *Column) ownIdentity() identity {
	const mostBooleanSpellings = 48 // every letter case of true and false
	areNumbers := c.CountTypes().Texts == 0 && !c.hasQuotedNumbers()
	areBooleans := !areNumbers && c.Is(Guessed) && c.Is(Labels) && cell.AreBooleans(c.Distinct(mostBooleanSpellings))
	return func(meant, written cell.Value) (cell.Value, string) {
		name := written.String()
		switch {
		case areNumbers && !cell.IsPadded(name):
			return meant, name
		case areBooleans:
			return cell.Text(strings.ToLower(name)), name
		default:
			return cell.Text(name), name
		}
	}
}

func (c *Column) hasQuotedNumbers() bool {
	return slices.ContainsFunc(c.Store.blocks, func(b Block) bool {
		return slices.ContainsFunc(b.column(c.Index), b.isQuotedNumber)
	})
}

func (c *Column) categories(limit int, identify identity) (names []string, codes []int) {
	codeOfKey := map[cell.Value]int{}
	codeOf := func(b *Block, stored float64) int {
		meant := c.Store.valueOf(b, stored)
		if meant.IsMissing() {
			return -1
		}
		key, name := identify(meant, c.Store.writtenOf(b, stored))
		if _, seen := codeOfKey[key]; !seen {
			codeOfKey[key] = len(names)
			names = append(names, name)
		}
		return codeOfKey[key]
	}
	codes = make([]int, 0, c.Len())
	for _, b := range c.Store.blocks {
		cache := map[uint64]int{} // by a stored cell's bits, which mean the same only within a block
		for _, stored := range b.column(c.Index) {
			code, seen := cache[math.Float64bits(stored)]
			if !seen {
				code = codeOf(&b, stored)
				cache[math.Float64bits(stored)] = code
			}
			codes = append(codes, code)
			if len(names) > limit {
				return names, codes
			}
		}
	}
	return names, codes
}
