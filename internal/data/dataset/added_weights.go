package dataset

import (
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/table"
)

// WithAddedWeights takes a table's last column for the rows' weights if it is as thinning
// writes it: shares that sum to 1, under their [WeightName]. The default target is then
// the column before. A column to which the user has given a use keeps that.
func (d *Dataset) WithAddedWeights() (*Dataset, diag.Notes, error) {
	if d.Empty() || d.Weight != nil || !d.endsInWeightName() {
		return d, nil, nil
	}
	last := d.Columns[len(d.Columns)-1]
	chosen := last.Is(table.Ignored) || last.Is(table.Kept) || d.TargetGiven && last == d.Target
	if chosen || !holdsShares(last) {
		return d, nil, nil
	}
	weighted, err := d.WithChoices(Choices{WeightColumn: last.Name})
	note := diag.Notef("column %q sums to 1, so it holds the rows' weights", last.Name).
		Advise("%v overrides", diag.Keep.To(last.Name))
	return weighted, diag.Notes{note}, err
}

func (d *Dataset) endsInWeightName() bool {
	last := len(d.Columns) - 1
	return last > 0 && d.Columns[last].Name == WeightName(d.Titles()[:last])
}

func holdsShares(c *table.Column) bool {
	const rounding = 1e-4 // of cells that were saved with fewer digits
	var total float64
	for _, v := range c.All() {
		if !v.IsNumber() || v.Number() < 0 {
			return false
		}
		total += v.Number()
	}
	return math.Abs(total-1) < rounding
}
