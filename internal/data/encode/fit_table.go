package encode

import (
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
	"github.com/kernwright/kernwright/internal/quote"
)

// A tableFitter makes the rules of a table's columns, and keeps what to report of them.
type tableFitter struct {
	dataset *dataset.Dataset
	scale   Scale

	// These list columns by name.
	identifiers, constants, withMissing []string
	byRole                              map[role][]string

	warnings diag.Notes
}

func newTableFitter(d *dataset.Dataset, scale Scale) *tableFitter {
	return &tableFitter{dataset: d, scale: scale, byRole: map[role][]string{}}
}

var totalsLabel = pattern.Lazy{Expr: `(?i)^((grand )?totals?|sum|mean|average):?$`}

func fitTable(d *dataset.Dataset, scale Scale) ([]*columnRule, diag.Notes, error) {
	f := newTableFitter(d, scale)
	var columns []*columnRule
	for _, c := range d.Columns {
		rule := &columnRule{Name: c.Title(), Role: unusedRole}
		switch {
		case c == d.Target:
			rule.Role = targetRole
		case c == d.Weight:
			rule.Role = weightRole
		case !c.Is(table.Ignored):
			if err := f.fit(rule, c); err != nil {
				return nil, nil, err
			}
		}
		columns = append(columns, rule)
	}
	if lastRow := d.Rows - 1; totalsLabel.Match(d.Columns[0].Spelling(lastRow)) {
		f.warnings.Add(diag.Warnf("this last row looks like totals, but is used as data").
			At(d.Place(lastRow)).Advise("delete it if it is not"))
	}
	return columns, f.notes(), nil
}

// fit fills in the rule of a column that may be a feature.
func (f *tableFitter) fit(rule *columnRule, c *table.Column) error {
	guess := guessColumn(f.dataset, c)
	switch {
	case guess.constant && !c.Is(table.Kept):
		f.constants = append(f.constants, rule.Name)
		return nil
	case guess.identifier && !c.Is(table.Kept):
		f.identifiers = append(f.identifiers, rule.Name)
		return nil
	}
	rule.Role = guess.role
	f.byRole[rule.Role] = append(f.byRole[rule.Role], rule.Name)
	if rule.Role == categoryRole {
		return f.fitLevels(rule, c)
	}
	if rule.Role == dateRole {
		rule.Dates = f.dataset.DateOrder(c)
	}
	if guess.hasMissing {
		f.withMissing = append(f.withMissing, rule.Name)
	}
	return rule.fitScaler(f.dataset, c, f.scale)
}

func (f *tableFitter) fitLevels(rule *columnRule, c *table.Column) error {
	for _, v := range c.Distinct(f.dataset.Rows) {
		if err := f.dataset.CheckUTF8(c, v); err != nil {
			return adviseIgnoring(err, rule.Name)
		}
		rule.Levels = append(rule.Levels, v.String())
	}
	slices.Sort(rule.Levels)
	if a, b, found := nearlyEqual(rule.Levels); found {
		f.warnings.Add(diag.Warnf("column %q has both %s and %s, which count as different categories",
			rule.Name, quote.Text(a), quote.Text(b)).At(f.dataset.FilePlace()))
	}
	return nil
}

func adviseIgnoring(err *diag.Error, column string) *diag.Error {
	return err.Advise("pass %v", diag.Ignore.To(column))
}

// nearlyEqual returns two of the levels that differ only in letter case, spacing or a closing full stop.
func nearlyEqual(levels []string) (a, b string, found bool) {
	byKey := map[string]string{}
	for _, level := range levels {
		key := strings.TrimSuffix(cell.LooseKey(level), ".")
		// Single letters are codes, in which case often counts.
		if other, seen := byKey[key]; seen && len(key) > 1 {
			return other, level, true
		}
		byKey[key] = level
	}
	return "", "", false
}

// fitScaler sets the scaler and the fill value from a column of d.
func (r *columnRule) fitScaler(d *dataset.Dataset, c *table.Column, scale Scale) error {
	var s summary
	for i, v := range c.All() {
		if x, ok := r.scalar(v, r.Dates); ok {
			s.add(x, 1)
		} else if !v.IsMissing() {
			return diag.Locate(r.errUnreadableInTraining(v), d.Place(i))
		}
	}
	r.Scaler = s.scaler(scale)
	r.Fill = s.mean
	return nil
}

func (r *columnRule) errUnreadableInTraining(v cell.Value) error {
	if r.hasUnclearDate(v) {
		return r.errUnreadable(v)
	}
	return adviseIgnoring(r.errUnreadable(v), r.Name)
}

func identifiersNote(names []string) diag.Note {
	return diag.Notef("left out as identifiers, since they differ in most rows (%v uses them): %s",
		diag.Keep, quote.List(names))
}

func (f *tableFitter) notes() diag.Notes {
	var notes diag.Notes
	if f.identifiers != nil {
		notes.Add(identifiersNote(f.identifiers))
	}
	if f.constants != nil {
		notes.Add(diag.Notef("left out as constant (%v uses them): %s", diag.Keep, quote.List(f.constants)))
	}
	report := func(what string, names []string) {
		if names != nil {
			notes.Add(diag.Notef("%s: %s", what, quote.List(names)))
		}
	}
	report("categories, with a feature for each value", f.byRole[categoryRole])
	report("booleans, as 0 and 1", f.byRole[booleanRole])
	report("dates, as days since 1970", f.byRole[dateRole])
	report("missing cells are filled with the column's mean", f.withMissing)
	return append(notes, f.warnings...)
}
