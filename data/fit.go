package data

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
)

// FitEncoding settles how the columns of d become features. The notes report
// its guesses, which a user should see.
func FitEncoding(d *Dataset, scale Scale) (e *Encoding, notes diag.Notes, err error) {
	if !scaleNames.Has(scale) {
		return nil, nil, fmt.Errorf("unknown scale %v", scale)
	}
	if d == nil || d.rows == 0 {
		return nil, nil, errNoRows
	}
	r := rules{Scale: scale, Header: d.header, Missing: slices.Clone(d.options.Missing)}
	if d.target != nil {
		r.Target = d.title(d.target)
	}
	if scale == AutoScale {
		r.Scale = [...]Scale{dense: Standard, pixels: AutoScale, sparse: NoScale, indexed: NoScale}[d.kind]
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
		return nil, nil, d.errorf("no column is left to learn from, among %s: a table needs a target and a feature that varies; --keep and --delimiter override the guesses", d.listColumns())
	}
	return e, notes, nil
}

func fitArray(d *Dataset, scale Scale) *arrayRule {
	_, width := d.array.Dims()
	a := &arrayRule{Width: width, Indexed: d.kind == indexed, FirstIndex: d.firstIndex}
	held, _ := d.array.(numberArray)
	m := held.Matrix
	switch {
	case scale == NoScale:
	case scale == AutoScale:
		a.Scalers = slices.Repeat([]Scaler{{0, math.MaxUint8}}, width)
	case m != nil && m.Sparse():
		summaries := map[int32]*summary{}
		for i := range d.rows {
			row := m.Row(i)
			for at, j := range row.Index {
				if summaries[j] == nil {
					summaries[j] = new(summary)
				}
				summaries[j].add(row.Values[at], 1)
			}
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

// A guess is something to report about columns, whose names follow it.
type guess string

const (
	identifierGuess guess = "left out as identifiers, since they differ in most rows (--keep uses them): "
	constantGuess   guess = "left out as constant (--keep uses them): "
	categoryGuess   guess = "categories, with a feature for each value: "
	booleanGuess    guess = "booleans, as 0 and 1: "
	dateGuess       guess = "dates, as days since 1970: "
	missingGuess    guess = "missing cells are filled with the column's mean: "
)

// A fitter settles a table's columns.
type fitter struct {
	*Dataset
	scale    Scale
	guessed  map[guess][]string
	warnings diag.Notes
}

func fitColumns(d *Dataset, scale Scale) (rules []*columnRule, notes diag.Notes, err error) {
	f := &fitter{Dataset: d, scale: scale, guessed: map[guess][]string{}}
	for _, c := range d.columns {
		rule := &columnRule{Name: d.title(c), Role: unusedRole}
		switch {
		case c == d.target:
			rule.Role = targetRole
		case c == d.weight:
			rule.Role = weightRole
		case c.use&ignored == 0:
			if err := f.fit(rule, c); err != nil {
				return nil, nil, err
			}
		}
		rules = append(rules, rule)
	}
	for _, g := range []guess{identifierGuess, constantGuess, categoryGuess, booleanGuess, dateGuess, missingGuess} {
		if names := f.guessed[g]; names != nil {
			notes = append(notes, diag.Notef("%s%s", g, list(names)))
		}
	}
	if first := d.columns[0]; totalsLabel().MatchString(first.book.spelling(d.rows-1, 0)) {
		f.warnings = append(f.warnings, diag.Warnf("%s: this last row looks like totals, but is used as data; delete it if it is not", d.Place(d.rows-1)))
	}
	return rules, append(notes, f.warnings...), nil
}

var totalsLabel = newPattern(`(?i)^((grand )?totals?|sum|mean|average):?$`)

func (f *fitter) guess(g guess, r *columnRule) { f.guessed[g] = append(f.guessed[g], r.Name) }

// fit settles a column that may be a feature.
func (f *fitter) fit(r *columnRule, c *column) error {
	n, sample := takeCensus(c.all()), c.distinct(1)
	if n.textual() {
		sample = c.distinct(sampleRecords)
	}
	role := numberRole
	switch {
	case c.use&categorical != 0:
		role = categoryRole
	// A mark for missing cells may outnumber the numbers, but not their variety.
	case !n.textual(), len(sample) > 10 && mostly(sample, func(v Value) bool { return v.isNumber }):
	case areBooleans(sample) && (len(sample) > 1 || n.missing == 0):
		role = booleanRole
	case mostly(sample, func(v Value) bool { return isDate(v.text) }):
		role = dateRole
	case !areQuantities(sample) || identifierName().MatchString(c.name):
		role = categoryRole
	}

	// Beside missing cells, one category is a flag that is set or not.
	constant := len(sample) == 0 || len(sample) == 1 && (role != categoryRole || n.missing == 0) && (n.texts == 0 || n.words)
	identifier := c.use&categorical == 0 && (role == numberRole || role == categoryRole) && isIdentifier(f.Dataset, c, role == categoryRole)
	switch {
	case constant && c.use&kept == 0:
		f.guess(constantGuess, r)
	case identifier && c.use&kept == 0:
		f.guess(identifierGuess, r)
	case role == categoryRole:
		f.fitCategories(r, c)
	default:
		r.Role = role
		return f.fitNumbers(r, c, n)
	}
	return nil
}

func (f *fitter) fitCategories(r *columnRule, c *column) {
	r.Role = categoryRole
	for _, v := range c.distinct(f.rows) {
		r.Levels = append(r.Levels, v.String())
	}
	slices.Sort(r.Levels)
	f.guess(categoryGuess, r)
	if a, b := nearTwins(r.Levels); a != "" {
		f.warnings = append(f.warnings, f.warning("column %q has both %s and %s, which count as different categories", r.Name, clip(a), clip(b)))
	}
}

// fitNumbers settles a column that becomes one number.
func (f *fitter) fitNumbers(r *columnRule, c *column, n census) error {
	switch r.Role {
	case booleanRole:
		f.guess(booleanGuess, r)
	case dateRole:
		f.guess(dateGuess, r)
		r.Dates = dateOrder(f.Dataset, c)
	}
	if n.missing > 0 {
		f.guess(missingGuess, r)
	}
	return r.fitScaler(f.Dataset, c, f.scale)
}

// fitScaler sets the scaler and the fill value from a column of d.
func (r *columnRule) fitScaler(d *Dataset, c *column, scale Scale) error {
	var s summary
	for i, v := range c.all() {
		x, ok := r.number(v, r.Dates)
		if ok {
			s.add(x, 1)
		} else if !v.missing() {
			return d.errorAt(i, "%w", r.unreadable(v, true))
		}
	}
	r.Scaler, r.Fill = s.scaler(scale), s.mean
	return nil
}
