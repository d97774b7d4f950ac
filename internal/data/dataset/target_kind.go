package dataset

import (
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
)

// LooksLikeClasses reports whether the target is declared to hold categories, or holds
// text that is not a column of quantities with some stray words.
func (t *Target) LooksLikeClasses() bool {
	const fewTexts = 10 // so few different values are classes, whatever they look like
	c := t.dataset.Target
	if c.Is(table.Categorical) {
		return true
	}
	if !c.CountTypes().Textual() {
		return false
	}
	values := c.Distinct(table.MaxClasses)
	return len(values) <= fewTexts || !cell.AreQuantities(values)
}
