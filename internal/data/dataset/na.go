package dataset

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
	"github.com/kernwright/kernwright/internal/quote"
)

var letterCode = pattern.Lazy{Expr: `^[A-Z]{2,5}$`}

// checkBareNA refuses a target whose NA could as well be North America as R's mark for a missing value.
func (d *Dataset) checkBareNA(c *table.Column) error {
	const mark = "NA"
	labels := c.Distinct(table.MaxClasses)
	isNoCode := func(v cell.Value) bool { return !letterCode.Match(v.Text()) }
	if len(labels) == 0 || slices.ContainsFunc(labels, isNoCode) || cell.AreBooleans(labels) {
		return nil
	}
	for i, v := range c.All() {
		if v.IsMissing() && c.Store.Row(i).Written(c.Index) == cell.Text(mark) {
			example := quote.Text(labels[0].Text())
			return diag.Errorf("cannot tell whether %s is missing, or a class like %s", mark, example).
				At(d.CellPlace(i, c)).
				Advise("pass %v if it is a class", diag.NotMissing.To(mark)).
				Advise("pass %v to leave such rows out", diag.Missing.To(mark))
		}
	}
	return nil
}
