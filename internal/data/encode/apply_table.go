package encode

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/quote"
)

func (e *Encoding) applyToTable(d *dataset.Dataset) (*rows.Matrix, diag.Notes, error) {
	m, err := e.match(d)
	if err != nil {
		return nil, nil, err
	}
	notes := slices.Concat(m.notes, e.columnWarnings(d, m.inputs))
	orders := e.dateOrders(d, m.inputs)
	store := d.Columns[0].Store
	firstEmpty := -1
	x, err := encodeRows(d, e.features, len(m.inputs)*d.Rows, func(dst *rows.Row, i int) error {
		row := store.Row(i)
		empty := true
		for j, c := range m.inputs {
			if c == nil {
				continue
			}
			v := row.Value(c.Index)
			if err := e.encodeCell(dst, j, v, orders[j]); err != nil {
				return diag.Locate(err, diag.Place{Column: c.Title()})
			}
			empty = empty && (v.IsMissing() || !e.uses(j))
		}
		if empty && firstEmpty < 0 {
			firstEmpty = i
		}
		return nil
	})
	if firstEmpty >= 0 && len(m.inputs) > 1 {
		notes.Add(diag.Warnf("every feature of this row is missing").At(d.Place(firstEmpty)))
	}
	return x, notes, err
}

// uses reports whether input j is read.
func (e *Encoding) uses(j int) bool { return e.rules.Array != nil || e.inputs[j].Role != unusedRole }

// dateOrders returns the order of each input's dates. Training's order comes
// before the file's own, which one batch may show and another not.
func (e *Encoding) dateOrders(d *dataset.Dataset, inputs []*table.Column) []cell.DateOrder {
	orders := make([]cell.DateOrder, len(inputs))
	for j, rule := range e.inputs {
		if rule.Role != dateRole {
			continue
		}
		orders[j] = cmp.Or(d.Dates, rule.Dates)
		if orders[j] == cell.AutoDates {
			orders[j] = d.DateOrder(inputs[j])
		}
	}
	return orders
}

// columnWarnings reports the inputs that are empty, or have values that training never saw.
func (e *Encoding) columnWarnings(d *dataset.Dataset, inputs []*table.Column) diag.Notes {
	const rowsToCallEmpty = 10
	var notes diag.Notes
	for j, rule := range e.inputs {
		if rule.Role == unusedRole {
			continue
		}
		if d.Rows >= rowsToCallEmpty && len(inputs[j].Distinct(0)) == 0 {
			notes = append(notes, diag.Warnf("column %q has no values", rule.Name).At(d.FilePlace()).
				Advise("if it holds formulas, open and save the workbook"))
		}
		if unseen := e.unseenValues(rule, inputs[j]); unseen != nil {
			notes = append(notes, diag.Warnf("training never saw %s, which count as missing", quote.List(unseen)).
				At(diag.Place{File: d.Source, Column: rule.Name}))
		}
	}
	return notes
}

// unseenValues lists the values of a column of categories or booleans that mean nothing to its rule.
func (e *Encoding) unseenValues(rule *columnRule, c *table.Column) []string {
	if rule.Role != categoryRole && rule.Role != booleanRole {
		return nil
	}
	var unseen []string
	for _, v := range c.Distinct(math.MaxInt) {
		_, known := rule.levelOf[v]
		if rule.Role == booleanRole {
			_, known = v.Boolean()
		}
		if !known && !e.isMarkedMissing(v) {
			unseen = append(unseen, v.String())
		}
	}
	slices.Sort(unseen)
	return unseen
}
