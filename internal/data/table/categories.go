package table

import (
	"math"
	"strings"

	"github.com/kernwright/kernwright/internal/data/cell"
)

// Categories returns the column's different cells, spelled and ordered as they first
// appear, and each row's index among them, or -1 if its cell is missing. Once it has
// more than limit it stops, so that the last row is the one that was too many.
//
// Cells are the same if they are written alike. Beyond that, only 1, +1 and 1.0 in a
// column of numbers are, and yes and YES in delimited labels that are all booleans.
func (c *Column) Categories(limit int) (names []string, codes []int) {
	identify := c.identity()
	codeOf := map[cell.Value]int{}
	codes = make([]int, 0, c.Len())
	for i := range c.Store.blocks {
		b := &c.Store.blocks[i]
		codeOfStored := map[uint64]int{}
		for _, stored := range b.column(c.Index) {
			code, seen := codeOfStored[math.Float64bits(stored)]
			if !seen {
				code = -1
				if v := c.Store.valueOf(b, stored); !v.IsMissing() {
					spelling := c.Store.writtenOf(b, stored).String()
					key := identify(v, spelling)
					if _, known := codeOf[key]; !known {
						codeOf[key] = len(names)
						names = append(names, spelling)
					}
					code = codeOf[key]
				}
				codeOfStored[math.Float64bits(stored)] = code
			}
			codes = append(codes, code)
			if len(names) > limit {
				return names, codes
			}
		}
	}
	return names, codes
}

// identity returns the function that gives the same cells the same key.
func (c *Column) identity() func(v cell.Value, spelling string) cell.Value {
	const mostBooleanSpellings = 48 // every letter case of true and false
	switch {
	case c.CountTypes().Texts == 0:
		return func(v cell.Value, spelling string) cell.Value {
			if cell.IsPadded(spelling) {
				return cell.Text(spelling)
			}
			return v
		}
	case c.Is(Guessed) && c.Is(Labels) && cell.AreBooleans(c.Distinct(mostBooleanSpellings)):
		return func(_ cell.Value, spelling string) cell.Value { return cell.Text(strings.ToLower(spelling)) }
	default:
		return func(_ cell.Value, spelling string) cell.Value { return cell.Text(spelling) }
	}
}
