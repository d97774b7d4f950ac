package table

import (
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
)

// ResolveMarks decides, once the store is full, what its usual marks for a missing
// cell are. Those that the user lists are texts. Among numbers alone, a mark is
// missing even as a text, unless the user may have meant it for a class.
func (s *Store) ResolveMarks(columns []*Column, notMissing []string) {
	anyIsText := false
	for _, b := range s.blocks {
		for k, t := range b.texts {
			if t.spelling == "" || !cell.IsUsualMissingMark(t.spelling) {
				continue
			}
			if slices.Contains(notMissing, t.spelling) {
				b.texts[k].value = cell.Text(t.spelling)
			}
			anyIsText = anyIsText || !b.texts[k].value.IsMissing()
		}
	}
	if !anyIsText {
		return
	}
	for _, c := range columns {
		mayBeClass := c.Is(Labels) && len(notMissing) > 0
		if !mayBeClass && c.hasOnlyNumbersAndMarks() {
			c.clearTexts()
		}
	}
}

func (c *Column) hasOnlyNumbersAndMarks() bool {
	hasNumber := false
	for _, v := range c.All() {
		if !cell.IsUsualMissingMark(v.Text()) {
			return false
		}
		hasNumber = hasNumber || v.IsNumber()
	}
	return hasNumber
}

func (c *Column) clearTexts() {
	for _, b := range c.Store.blocks {
		cells := b.column(c.Index)
		for i, stored := range cells {
			if c.Store.valueOf(&b, stored).Text() != "" {
				cells[i] = nanWith(0)
			}
		}
	}
}
