package cell

import (
	"iter"

	"github.com/kernwright/kernwright/internal/format/decimal"
)

// TypeCounts counts a column's cells by type.
type TypeCounts struct {
	Numbers, Texts, Missing int
	// HasWords is set if some text is more than a spelling of NaN or infinity.
	HasWords bool
	// HasCodes is set if some text is digits with a leading zero.
	HasCodes bool
	// FirstText is the first of the texts, and FirstTextRow is its row.
	FirstText    string
	FirstTextRow int
}

// CountTypes counts the cells of a column, given with their rows.
func CountTypes(cells iter.Seq2[int, Value]) TypeCounts {
	var counts TypeCounts
	for i, v := range cells {
		switch {
		case v.isNumber:
			counts.Numbers++
		case v.IsMissing():
			counts.Missing++
		default:
			if counts.Texts == 0 {
				counts.FirstText, counts.FirstTextRow = v.text, i
			}
			counts.Texts++
			counts.HasWords = counts.HasWords || !decimal.IsNonFinite(v.text)
			counts.HasCodes = counts.HasCodes || IsPadded(v.text)
		}
	}
	return counts
}

// Textual reports whether the column is one of text, as opposed to one of
// numbers that may have bad cells.
func (c TypeCounts) Textual() bool { return c.HasCodes || c.HasWords && c.Texts > c.Numbers }
