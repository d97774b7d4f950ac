package encode

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/quote"
)

// judgeUnknown reports the cells that were missing or never seen in training. A file
// that is read in batches is judged as a whole, with its last.
func (t *tableEncoder) judgeUnknown() (diag.Notes, error) {
	totals := t.dataset.Batch.Total(t.encoding, append([]int{t.rows}, t.unknownRows...))
	t.rows, t.unknownRows = totals[0], totals[1:]

	var warnings diag.Notes
	for j, count := range t.unknownRows {
		if count == 0 {
			continue
		}
		own, err := t.judgeInput(j)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, own...)
	}
	warnings = firstFew(warnings)
	if t.firstBlank >= 0 && len(t.inputs) > 1 {
		warnings.Add(diag.Warnf("every feature of this row is missing").At(t.dataset.Place(t.firstBlank)))
	}
	return warnings, nil
}

// judgeInput refuses a file in which, unlike in training, most of an input's cells are unknown.
func (t *tableEncoder) judgeInput(j int) (diag.Notes, error) {
	const rowsToRefuse, most = 50, 0.5
	d := t.dataset
	rule := t.encoding.inputs[j]
	count := t.unknownRows[j]
	place := diag.Place{File: d.Source, Column: rule.Name}
	unseen := t.encoding.unseenValues(rule, t.inputs[j])
	knownShare := 1 - float64(count)/float64(t.rows)
	isMostlyLost := !d.Batch.More && cmp.Or(rule.Known, 1)-knownShare > most

	switch {
	case isMostlyLost && rule.Known > 0 && t.rows >= rowsToRefuse && !d.Joined:
		what := "are missing"
		if unseen != nil {
			what = "are missing or hold values that training never saw, such as " + quote.List(unseen)
		}
		return nil, diag.Errorf("unlike training's, %d of the %d cells %s", count, t.rows, what).At(place).
			Advise("fix the column").
			Advise("train a model without it")
	case unseen != nil:
		warning := diag.Warnf("training never saw %s, which count as missing", quote.List(unseen))
		return diag.Notes{warning.At(place)}, nil
	case isMostlyLost:
		return diag.Notes{diag.Warnf("%d of the %d cells are missing", count, t.rows).At(place)}, nil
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
		isMissing := e.isMarkedMissing(v) || !rule.exact && v.IsMissing()
		if !known && !isMissing {
			unseen = append(unseen, name)
		}
	}
	slices.Sort(unseen)
	return unseen
}

// firstFew shortens a list that has a warning for each of many columns.
func firstFew(warnings diag.Notes) diag.Notes {
	const most = 10
	if len(warnings) <= most {
		return warnings
	}
	return append(warnings[:most], diag.Warnf("the like holds for %d more columns", len(warnings)-most))
}
