package dataset

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
	"github.com/kernwright/kernwright/internal/seq"
)

var (
	sumLabel  = pattern.Lazy{Expr: `(?i)^((grand |sub ?)?totals?( .*)?|sum|summe|gesamt|totale|all|overall):?$`}
	meanLabel = pattern.Lazy{Expr: `(?i)^(mean|average|avg\.?):?$`}
)

const (
	// A table may end in so many rows of totals, as with a sum and then a mean.
	mostTotalsRows = 3
	// Totals have at least so many rows above them.
	fewestBodyRows = 2
	// With fewer numbers than this above it, a cell may be their sum by chance.
	fewestSummedRows = 4
)

// WithoutTotals returns d less any rows at its end that sum up the others, and a note of those.
func (d *Dataset) WithoutTotals() (*Dataset, diag.Notes) {
	if d.Empty() || d.Release1 {
		return d, nil
	}
	body := d.BodyRows()
	if body == d.Rows {
		return d, nil
	}
	note := diag.Notef("left out the totals at the end").At(d.Place(body))
	selected, _ := d.Select(seq.Range(0, body)) // these rise, and there are some
	return selected, diag.Notes{note}
}

// BodyRows returns the number of rows above any totals.
func (d *Dataset) BodyRows() int {
	end := d.Rows
	for d.Array == nil && end > 0 && d.IsEmptyRow(end-1) {
		end--
	}
	if d.Array != nil || end <= fewestBodyRows {
		return d.Rows
	}
	body := end
	for body > max(end-mostTotalsRows, fewestBodyRows) && d.isLabelledTotals(body-1) {
		body--
	}
	switch {
	case body < end && slices.ContainsFunc(d.Columns, func(c *table.Column) bool { return bearsOut(c, body) }):
		return body
	case d.holdsSums(end - 1):
		return end - 1
	default:
		return d.Rows
	}
}

// IsEmptyRow reports whether every cell in a row of a table is missing.
func (d *Dataset) IsEmptyRow(i int) bool {
	row := d.Columns[0].Store.Row(i)
	return !slices.ContainsFunc(d.Columns, func(c *table.Column) bool { return !row.Value(c.Index).IsMissing() })
}

// isLabelledTotals reports whether a row has a word such as Total, which no row above has in that column.
func (d *Dataset) isLabelledTotals(row int) bool {
	return slices.ContainsFunc(d.Columns, func(c *table.Column) bool {
		label := c.Store.Row(row).Value(c.Index)
		if label.Text() == "" || !sumLabel.Match(label.Text()) && !meanLabel.Match(label.Text()) {
			return false
		}
		for i, v := range c.All() {
			if v == label {
				return i == row
			}
		}
		return false
	})
}

// bearsOut reports whether a column's number in a labelled row is the sum or the mean of those above.
func bearsOut(c *table.Column, row int) bool {
	t, isNumber := tallyAbove(c, row)
	// Rows may have been filtered or hidden since the sum was taken.
	outweighs := math.Abs(t.own) > 2*t.largest
	return isNumber && (isAbout(t.own, t.sum) || isAbout(t.own, t.sum/t.count) || outweighs)
}

// holdsSums reports whether most numbers in a row are the sums of those above.
func (d *Dataset) holdsSums(row int) bool {
	if !slices.ContainsFunc(d.Columns, func(c *table.Column) bool { return topsColumn(c, row) }) {
		return false // which spares a pass over all the cells
	}
	numbers, sums := 0, 0
	for _, c := range d.Columns {
		t, isNumber := tallyAbove(c, row)
		if isNumber {
			numbers++
		}
		if isNumber && isAbout(t.own, t.sum) && t.nonzero >= fewestSummedRows && topsColumn(c, row) {
			sums++
		}
	}
	return 2*sums > numbers
}

// topsColumn reports whether a cell is a number of greater size than any above it.
func topsColumn(c *table.Column, row int) bool {
	own := math.Abs(c.Store.Row(row).Value(c.Index).Number())
	for i, v := range c.All() {
		if i < row && math.Abs(v.Number()) >= own {
			return false
		}
	}
	return true
}

// A tally sets a cell's own number beside the numbers above it.
type tally struct {
	own, sum, largest, count float64
	nonzero                  int
}

// tallyAbove reports false unless the cell and some above it are numbers.
func tallyAbove(c *table.Column, row int) (t tally, ok bool) {
	own := c.Store.Row(row).Value(c.Index)
	if !own.IsNumber() {
		return tally{}, false
	}
	t.own = own.Number()
	for i, v := range c.All() {
		if i >= row || !v.IsNumber() {
			continue
		}
		t.sum += v.Number()
		t.largest = max(t.largest, math.Abs(v.Number()))
		t.count++
		if v.Number() != 0 {
			t.nonzero++
		}
	}
	return t, t.count > 0
}

// isAbout allows for the rounding of a sheet's shown values.
func isAbout(shown, exact float64) bool {
	const tolerance = 0.005
	return exact != 0 && math.Abs(shown-exact) <= tolerance*math.Abs(exact)
}
