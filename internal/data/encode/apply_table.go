package encode

import (
	"cmp"
	"math"
	"slices"
	"sync"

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
	orders := e.dateOrders(d, m.inputs)
	store := d.Columns[0].Store
	bodyRows := sync.OnceValue(d.BodyRows)
	unknownRows := make([]int, len(m.inputs))
	firstEmpty := -1
	x, err := encodeRows(d, e.features, len(m.inputs)*d.Rows, func(dst *rows.Row, i int) error {
		row := store.Row(i)
		empty := true
		for j, c := range m.inputs {
			if !e.uses(j) {
				continue
			}
			known, err := e.encodeCell(dst, j, e.cellOf(row, c, j), orders[j])
			if err != nil && i >= bodyRows() { // the label of the totals
				known, err = e.encodeCell(dst, j, cell.Value{}, orders[j])
			}
			if err != nil {
				return diag.Locate(err, diag.Place{Column: c.Title()})
			}
			if known {
				empty = false
			} else {
				unknownRows[j]++
			}
		}
		if empty && firstEmpty < 0 {
			firstEmpty = i
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}

	var warnings diag.Notes
	for j, count := range unknownRows {
		if count == 0 {
			continue
		}
		own, err := e.judgeUnknown(d, m.inputs[j], e.inputs[j], count)
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, own...)
	}
	notes := slices.Concat(m.notes, firstFew(warnings))
	if firstEmpty >= 0 && len(m.inputs) > 1 {
		notes = append(notes, diag.Warnf("every feature of this row is missing").At(d.Place(firstEmpty)))
	}
	return x, notes, nil
}

// firstFew shortens a list that has a warning for each of many columns.
func firstFew(warnings diag.Notes) diag.Notes {
	const most = 10
	if len(warnings) <= most {
		return warnings
	}
	return append(warnings[:most], diag.Warnf("the like holds for %d more columns", len(warnings)-most))
}

// uses reports whether input j is read.
func (e *Encoding) uses(j int) bool { return e.rules.Array != nil || e.inputs[j].Role != unusedRole }

// cellOf returns a row's cell in the column of input j, in the form that the input takes.
func (e *Encoding) cellOf(row table.Row, c *table.Column, j int) cell.Value {
	if e.rules.Exact && e.rules.Array == nil && e.inputs[j].Role == categoryRole {
		return row.Written(c.Index)
	}
	if e.rules.Exact {
		return row.Value(c.Index)
	}
	return inTicks(row.Value(c.Index), c)
}

// inTicks returns a typed duration in its file's own unit, as the first release read it.
func inTicks(v cell.Value, c *table.Column) cell.Value {
	if c.PerDay == 0 || !v.IsNumber() {
		return v
	}
	return cell.Number(math.Round(v.Number() * c.PerDay))
}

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

// judgeUnknown reports a column of which so many rows are missing or were never seen
// in training. It refuses a file in which that is so for most rows, and newly.
func (e *Encoding) judgeUnknown(d *dataset.Dataset, c *table.Column, rule *columnRule, count int) (diag.Notes, error) {
	const rowsToRefuse = 50
	place := diag.Place{File: d.Source, Column: rule.Name}
	unseen := e.unseenValues(rule, c)
	knownShare := 1 - float64(count)/float64(d.Rows)
	isMostlyLost := cmp.Or(rule.Known, 1)-knownShare > 0.5

	switch {
	case isMostlyLost && rule.Known > 0 && d.Rows >= rowsToRefuse && !d.Part:
		what := "are missing"
		if unseen != nil {
			what = "are missing or hold values that training never saw, such as " + quote.List(unseen)
		}
		return nil, diag.Errorf("unlike training's, %d of the %d cells %s", count, d.Rows, what).At(place).
			Advise("fix the column").
			Advise("train a model without it")
	case unseen != nil:
		return diag.Notes{diag.Warnf("training never saw %s, which count as missing", quote.List(unseen)).At(place)}, nil
	case isMostlyLost:
		return diag.Notes{diag.Warnf("%d of the %d cells are missing", count, d.Rows).At(place)}, nil
	default:
		return nil, nil
	}
}

// unseenValues lists the values of a column of categories or booleans that mean nothing to its rule.
func (e *Encoding) unseenValues(rule *columnRule, c *table.Column) []string {
	if rule.Role != categoryRole && rule.Role != booleanRole {
		return nil
	}
	names, _ := c.Categories(math.MaxInt)
	var unseen []string
	for _, name := range names {
		v := cell.Parse(name)
		_, known := rule.levels.find(cell.Text(name))
		if rule.Role == booleanRole {
			_, known = v.Boolean()
		}
		if !known && !e.isMarkedMissing(v) {
			unseen = append(unseen, name)
		}
	}
	slices.Sort(unseen)
	return unseen
}
