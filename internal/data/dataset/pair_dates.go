package dataset

import (
	"cmp"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
)

// WithoutSeparateDates ignores each column whose dates in one table end before those in
// the other begin, unless it is kept. It says when the tables were made, not how they differ.
func (p Pair) WithoutSeparateDates() (Pair, diag.Notes) {
	if p[0].Empty() || p[1].Empty() {
		return p, nil
	}
	for i, d := range p {
		p[i] = d.WithStores(func(same *table.Store) *table.Store { return same })
	}
	var notes diag.Notes
	byName := p[1].ByName()
	byPosition := !p[0].HasHeader || !p[1].HasHeader
	for j, first := range p[0].Columns {
		second := byName.Find(first.Name)
		if byPosition && j < len(p[1].Columns) {
			second = p[1].Columns[j]
		}
		if second == nil || !p.haveSeparateDates(first, second) {
			continue
		}
		first.Use |= table.Ignored
		second.Use |= table.Ignored
		notes.Add(diag.Notef("left out column %q, as the two tables' dates do not overlap", first.Title()).
			Advise("%v compares them too", diag.Keep.To(first.Title())))
	}
	return p, notes
}

func (p Pair) haveSeparateDates(first, second *table.Column) bool {
	const chosen = table.Ignored | table.Kept | table.Categorical
	if first.Is(chosen) || second.Is(chosen) || !startsWithDate(first) || !startsWithDate(second) {
		return false
	}
	order := cmp.Or(p[0].DateOrder(first), p[1].DateOrder(second))
	aStart, aEnd, aHasDates := span(first, order)
	bStart, bEnd, bHasDates := span(second, order)
	oneMoment := min(aStart, bStart) == max(aEnd, bEnd)
	return aHasDates && bHasDates && !oneMoment && (aEnd <= bStart || bEnd <= aStart)
}

func startsWithDate(c *table.Column) bool {
	first := c.Distinct(0)
	return len(first) > 0 && first[0].IsDate()
}

// span returns a column's earliest and latest dates, and whether all its cells are dates or missing.
func span(c *table.Column, order cell.DateOrder) (start, end float64, ok bool) {
	start, end = math.Inf(1), math.Inf(-1)
	for _, v := range c.All() {
		days, isDate := v.Date(order)
		switch {
		case isDate:
			start, end = min(start, days), max(end, days)
		case !v.Parsed().IsMissing():
			return 0, 0, false
		}
	}
	return start, end, true
}
