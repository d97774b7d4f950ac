package encode

import (
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
)

const (
	// sampleValues is about how many different values a column of text is judged by.
	sampleValues = 200
	// Up to so many different values may be codes, whatever they look like.
	fewCodes = 10
	// Text with more different values than this may be identifiers.
	fewTexts = 20
	// In fewer rows than this, 1, 2, 3, ... may well be a quantity.
	fewestCountedRows = 10
)

// A columnGuess is what a column's cells and name suggest of it.
type columnGuess struct {
	role     role
	constant bool
	// An identifier tells rows or subjects apart without describing them.
	identifier bool
	// A counter numbers the rows, though its name does not say so.
	counter bool
}

// guessColumns judges the columns that may be features.
func (m method) guessColumns(d *dataset.Dataset, columns []*table.Column) map[*table.Column]columnGuess {
	guesses := map[*table.Column]columnGuess{}
	hasFeature := false
	for _, c := range columns {
		g := m.guessColumn(d, c)
		guesses[c] = g
		hasFeature = hasFeature || c.Is(table.Kept) || !g.constant && !g.identifier
	}
	// With nothing else to learn from, a counter is the feature, as in a series.
	for c, g := range guesses {
		if g.counter && !hasFeature {
			guesses[c] = columnGuess{role: numberRole, counter: true}
		}
	}
	return guesses
}

func (m method) guessColumn(d *dataset.Dataset, c *table.Column) columnGuess {
	if c.List != "" {
		return columnGuess{role: numberRole}
	}
	counts := c.CountTypes()
	limit := 1 // which tells a constant column
	if counts.HasWords {
		limit = sampleValues
	}
	sample := c.Distinct(limit)
	g := columnGuess{role: guessRole(c, counts, sample)}
	if m.release1 {
		return g.asInRelease1(d, c, counts, sample)
	}

	if g.role == numberRole && mixesCodesAndText(c, counts, sample) {
		g.role = categoryRole
	}
	// Beside missing cells, one value is a flag that is set or not.
	g.constant = len(sample) == 0 || counts.Missing == 0 && isConstant(c, counts, sample)
	if counts.Missing > 0 && !m.auto && counts.Texts == 0 && len(sample) == 1 {
		g.role = categoryRole // as there will be no gap indicator
	}
	g.counter = g.role == numberRole && countsRows(c, fewestCountedRows)
	if !c.Is(table.Categorical|table.Kept) && (g.role == numberRole || g.role == categoryRole) {
		g.findIdentifier(d, c, counts)
	}
	return g
}

func (g *columnGuess) findIdentifier(d *dataset.Dataset, c *table.Column, counts cell.TypeCounts) {
	switch {
	case isNamedIdentifier(d, c):
		g.role = categoryRole
		g.counter = false
		g.identifier = hasFewRowsEach(c) || isIndex(d, c) && counts.Texts == 0
	case g.role == categoryRole:
		g.identifier = differsInMostRows(c, fewTexts)
	default:
		g.identifier = g.counter
	}
}

func isConstant(c *table.Column, counts cell.TypeCounts, sample []cell.Value) bool {
	if c.Is(table.Categorical) {
		names, _ := c.Categories(1)
		return len(names) == 1
	}
	if counts.Texts > 0 {
		// A column of NaN is an error, and must not be left out in silence.
		return len(sample) == 1 && counts.HasWords
	}
	var s summary
	for _, v := range c.All() {
		s.add(v.Number(), 1)
		if s.surelyVaries() {
			return false
		}
	}
	return s.constant()
}

func guessRole(c *table.Column, counts cell.TypeCounts, sample []cell.Value) role {
	switch {
	case c.Is(table.Categorical):
		return categoryRole
	case !counts.Textual(), areDurations(sample):
		return numberRole
	// A mark for missing cells may outnumber the numbers, but not their variety.
	case len(sample) > fewCodes && cell.Mostly(sample, cell.Value.IsNumber):
		return numberRole
	case cell.AreBooleans(sample) && (len(sample) > 1 || counts.Missing == 0):
		return booleanRole
	case cell.AreDates(sample):
		return dateRole
	case identifierName.Match(c.Name):
		return categoryRole
	case cell.AreQuantities(sample):
		return numberRole // so that its first cell is an error
	// Amounts that were stored as text would be of no use as categories.
	case cell.Mostly(sample, spellsFraction) && differsInMostRows(c, fewTexts):
		return numberRole
	default:
		return categoryRole
	}
}

// areDurations reports whether all the texts among some values are such as 15 days.
func areDurations(values []cell.Value) bool {
	return !slices.ContainsFunc(values, func(v cell.Value) bool {
		_, isDays := v.WholeDays()
		return !isDays && !v.IsNumber()
	})
}

func spellsFraction(v cell.Value) bool { return isFraction(v.Parsed()) }

// mixesCodesAndText reports whether a column's texts are too many to be slips among
// its numbers: they have great variety, as tickets do, or they recur among a few codes.
func mixesCodesAndText(c *table.Column, counts cell.TypeCounts, sample []cell.Value) bool {
	const leastTextShare = 0.1
	texts := slices.DeleteFunc(slices.Clone(sample), func(v cell.Value) bool { return v.Parsed().IsNumber() })
	if len(texts) < 2 || float64(counts.Texts) < leastTextShare*float64(counts.Texts+counts.Numbers) {
		return false
	}
	if cell.AreQuantities(texts) {
		return false
	}
	if len(texts) > fewCodes {
		return !hasFractions(c)
	}
	return len(sample)-len(texts) <= fewCodes && counts.Texts >= 2*len(texts)
}
