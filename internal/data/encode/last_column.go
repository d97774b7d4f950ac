package encode

import (
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
)

// CheckExtraColumn refuses a table that is matched by position, if the column that
// is taken for its target may be a feature which an extra first column has pushed
// along. The labels are a classifier's, and the scaler is a regressor's.
func (e *Encoding) CheckExtraColumn(d *dataset.Dataset, labels []string, scaler Scaler) error {
	if d.Empty() || d.Array != nil || d.TargetGiven || e.rules.Header && d.HasHeader {
		return nil
	}
	m, err := e.matchPositions(d)
	if err != nil || m.target == nil || len(m.inputs) == 0 || m.target.Index < m.inputs[0].Index {
		return err
	}
	first := m.inputs[0]
	var doubt diag.Text
	switch {
	case len(labels) > 0 && !e.holdsLabels(m.target, labels):
		doubt = diag.Textf("column %q does not hold the model's labels", m.target.Title())
	case liesFar(m.target, scaler):
		doubt = diag.Textf("column %q is far from training's targets", m.target.Title())
	case e.isNewIdentifier(first):
		doubt = diag.Textf("column %q numbers the rows", first.Title())
	default:
		return nil
	}
	return d.Errorf("there is one column more than the model's features, and no names to match them by, but %v", doubt).
		Advise("leave the extra one out, as with %v", diag.Ignore.To(first.Title())).
		Advise("pass %v if that is the target", diag.Target.To(m.target.Title()))
}

// holdsLabels reports whether no more than half of a column's cells are other than labels or missing.
func (e *Encoding) holdsLabels(c *table.Column, labels []string) bool {
	index := e.Index(labels)
	others := 0
	for i, v := range c.All() {
		if _, found := index.Find(c.Store.Row(i).Written(c.Index)); !found && !v.IsMissing() {
			others++
		}
	}
	return 2*others <= c.Len()
}

// liesFar reports whether most of a column is far from the numbers that a scaler was fitted to.
func liesFar(c *table.Column, s Scaler) bool {
	const farSpreads = 5
	if !s.valid() || s == identity {
		return false
	}
	far := 0
	for _, v := range c.All() {
		if v.IsNumber() && math.Abs(v.Number()-s.Center) > farSpreads*s.Spread {
			far++
		}
	}
	return 2*far > c.Len()
}

// isNewIdentifier reports whether the first input's column numbers the rows, as training's did not.
func (e *Encoding) isNewIdentifier(c *table.Column) bool {
	const fewestRows = 5
	if e.rules.Array != nil {
		return countsRows(c, fewestRows)
	}
	rule := e.inputs[0]
	// A version 1 model may have a counter for a feature, and does not say so.
	if rule.Role != numberRole || rule.Counter || !e.rules.Exact {
		return false
	}
	isSerial := !hasFractions(c) && differsInMostRows(c, fewestRows) && liesFar(c, rule.Scaler)
	return isSerial || countsRows(c, fewestRows)
}

// Index returns the index in which this encoding's model finds cells among some labels.
func (e *Encoding) Index(labels []string) cell.Index {
	if e.rules.Exact {
		return cell.NewIndex(labels)
	}
	return cell.NewLooseIndex(labels)
}
