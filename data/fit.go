package data

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
)

// FitEncoding settles how the columns of d become features. The notes report
// its guesses, which a user should see.
func FitEncoding(d *Dataset, scale Scale) (e *Encoding, notes []string, err error) {
	if scale < AutoScale || scale > Standard {
		return nil, nil, fmt.Errorf("unknown scale %v", scale)
	}
	r := rules{Scale: scale, Header: d.header}
	if d.target != nil {
		r.Target = d.title(d.target)
	}
	if scale == AutoScale {
		r.Scale = [...]Scale{plain: Standard, indexed: NoScale, pixels: AutoScale}[d.kind]
	}
	if d.array != nil {
		r.Array = fitArray(d, r.Scale)
	} else if r.Columns, notes, err = fitColumns(d, r.Scale); err != nil {
		return nil, nil, err
	}
	if e, err = newEncoding(r); err != nil {
		return nil, nil, d.errorf("%w", err)
	}
	if e.features == 0 {
		return nil, nil, d.errorf("no column is left to learn from: a table needs a target and a feature that varies, split by commas, semicolons, tabs or spaces")
	}
	return e, notes, nil
}

func fitArray(d *Dataset, scale Scale) *arrayRule {
	_, width := d.array.Dims()
	a := &arrayRule{Width: width, Indexed: d.kind == indexed, FirstIndex: d.firstIndex}
	m, _ := d.array.(*Matrix)
	switch {
	case scale == NoScale:
	case scale == AutoScale:
		a.Scalers = slices.Repeat([]Scaler{{0, math.MaxUint8}}, width)
	case m != nil && m.Sparse():
		summaries := map[int32]*summary{}
		for at, j := range m.index {
			if summaries[j] == nil {
				summaries[j] = new(summary)
			}
			summaries[j].add(m.values[at], 1)
		}
		a.Index = slices.Sorted(maps.Keys(summaries))
		for _, j := range a.Index {
			s := summaries[j]
			s.add(0, float64(d.rows)-s.count)
			a.Scalers = append(a.Scalers, Scaler{0, s.scaler(scale).Spread})
		}
	default:
		summaries := make([]summary, width)
		var buffer []float64
		for i := range d.rows {
			for j, x := range d.array.view(i, &buffer).Values {
				summaries[j].add(x, 1)
			}
		}
		for _, s := range summaries {
			a.Scalers = append(a.Scalers, s.scaler(scale))
		}
	}
	return a
}

// The guesses about a column that are reported, in the order of the notes.
const (
	identifierGuess = iota
	constantGuess
	categoryGuess
	missingGuess
	noGuess
)

var guessNotes = [noGuess]string{
	identifierGuess: "left out as identifiers, since they differ in most rows (--keep uses them): ",
	constantGuess:   "left out as constant: ",
	categoryGuess:   "categories, with a feature for each value: ",
	missingGuess:    "missing numbers are filled with the column's mean: ",
}

func fitColumns(d *Dataset, scale Scale) (rules []*columnRule, notes []string, err error) {
	var guessed [noGuess + 1][]string
	for j, c := range d.columns {
		rule, guess := &columnRule{Name: title(c.name, j), Role: unusedRole}, noGuess
		switch {
		case c == d.target:
			rule.Role = targetRole
		case c == d.weight:
			rule.Role = weightRole
		case c.use&ignored == 0:
			if guess, err = rule.fit(d, c, scale); err != nil {
				return nil, nil, err
			}
		}
		rules, guessed[guess] = append(rules, rule), append(guessed[guess], rule.Name)
	}
	for guess, note := range guessNotes {
		if len(guessed[guess]) > 0 {
			notes = append(notes, note+list(guessed[guess]))
		}
	}
	return rules, notes, nil
}

// fit decides what a candidate feature is, and returns the guess to report.
func (r *columnRule) fit(d *Dataset, c *column, scale Scale) (guess int, err error) {
	n := c.census()
	categories := n.textual() || c.use&categorical != 0
	if n.texts > 0 && !categories {
		return 0, d.errorAt(n.firstText, "column %q: cannot read %s as a finite number; fix the cell or pass --ignore %[1]s",
			r.Name, clip(c.at(n.firstText).text))
	}
	if c.use&categorical == 0 && n.textual() && decoratedNumbers(c) {
		return 0, d.errorAt(n.firstText, "column %q: cannot read %s as a number; write plain numbers, or pass --categorical %[1]s or --ignore %[1]s",
			r.Name, clip(c.at(n.firstText).text))
	}
	if c.use&kept == 0 {
		// Beside missing cells, one text is a flag that is set or not.
		if values := len(c.distinct(1)); values == 0 || values == 1 && (!categories || n.missing == 0) {
			return constantGuess, nil
		}
		if c.use&categorical == 0 && isIdentifier(d, c, n) {
			return identifierGuess, nil
		}
	}
	if categories {
		r.Role = categoryRole
		for _, v := range c.distinct(d.rows) {
			r.Levels = append(r.Levels, v.String())
		}
		slices.Sort(r.Levels)
		return categoryGuess, nil
	}
	s := summarise(c.numbers)
	r.Role, r.Scaler, r.Fill = numberRole, s.scaler(scale), s.mean
	if n.missing > 0 {
		return missingGuess, nil
	}
	return noGuess, nil
}

var (
	identifierName  = regexp.MustCompile(`^((?i:id|index|unnamed: 0|.*[-_. ]id)|.*[a-z](Id|ID))$`)
	decoratedNumber = regexp.MustCompile(`^[-+\x{2212}(']?\p{Sc}?\s?-?\d([\d,.'\s\x{a0}\x{202f}]*\d)?\s?[%\p{Sc})]?$`)
)

// isIdentifier reports whether a column tells rows apart without describing
// them: it mostly differs from row to row, and is text or is named as an index.
func isIdentifier(d *Dataset, c *column, n census) bool {
	const fewRows = 20
	indexName := identifierName.MatchString(c.name) || d.header && c.name == "" && c == d.columns[0]
	if n.textual() {
		return len(c.texts) > d.rows/2 && (indexName || len(c.texts) > fewRows)
	}
	whole := !slices.ContainsFunc(c.numbers, func(x float64) bool { return x != math.Trunc(x) })
	return indexName && whole && len(c.distinct(d.rows/2)) > d.rows/2
}

// decoratedNumbers reports whether a column's texts are all quantities with a
// currency, a percent sign or grouped digits, which must not pass as categories.
func decoratedNumbers(c *column) bool {
	return !slices.ContainsFunc(c.texts, func(text string) bool { return !decoratedNumber.MatchString(text) })
}
