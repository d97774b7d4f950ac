package encode

import (
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
)

// sampleValues is about how many different values a column of text is judged by.
const sampleValues = 200

// A columnGuess is what a column's cells and name suggest of it.
type columnGuess struct {
	role       role
	hasMissing bool
	constant   bool
	identifier bool
}

func guessColumn(d *dataset.Dataset, c *table.Column) columnGuess {
	counts := c.CountTypes()
	limit := 1 // which tells a constant column
	if counts.Textual() {
		limit = sampleValues
	}
	sample := c.Distinct(limit)
	g := columnGuess{role: guessRole(c, counts, sample), hasMissing: counts.Missing > 0}

	// Beside missing cells, one category is a flag that is set or not.
	isFlag := g.role == categoryRole && g.hasMissing
	// A column of NaN is an error, and must not be left out in silence.
	isNonFinite := counts.Texts > 0 && !counts.HasWords
	g.constant = len(sample) == 0 || len(sample) == 1 && !isFlag && !isNonFinite

	if !c.Is(table.Categorical) && (g.role == numberRole || g.role == categoryRole) {
		g.identifier = isIdentifier(d, c, g.role == categoryRole)
	}
	return g
}

func guessRole(c *table.Column, counts cell.TypeCounts, sample []cell.Value) role {
	const fewValues = 10
	switch {
	case c.Is(table.Categorical):
		return categoryRole
	case !counts.Textual():
		return numberRole
	// A mark for missing cells may outnumber the numbers, but not their variety.
	case len(sample) > fewValues && cell.Mostly(sample, cell.Value.IsNumber):
		return numberRole
	case cell.AreBooleans(sample) && (len(sample) > 1 || counts.Missing == 0):
		return booleanRole
	case cell.Mostly(sample, cell.Value.IsDate):
		return dateRole
	case cell.AreQuantities(sample) && !identifierName.Match(c.Name):
		return numberRole // so that its first cell is an error
	default:
		return categoryRole
	}
}

var identifierName = pattern.Lazy{
	Expr: `^((?i:id|index|row ?names?|unnamed: 0|__index_level_\d+__|.*[-_. ]id)|.*[a-z](Id|ID))$`,
}

// isIdentifier reports whether a column tells rows apart without describing
// them: it differs in most rows, and is text or is named as an index.
func isIdentifier(d *dataset.Dataset, c *table.Column, textual bool) bool {
	const fewRows = 20
	namedAsIndex := identifierName.Match(c.Name) || c.Index == 0 && d.HasIndex()
	if !namedAsIndex && (!textual || d.Rows <= fewRows) {
		return false
	}
	values := c.Distinct(max(d.Rows/2, fewRows))
	if len(values) <= d.Rows/2 {
		return false
	}
	return namedAsIndex && !slices.ContainsFunc(values, isFraction) || textual && len(values) > fewRows
}

func isFraction(v cell.Value) bool {
	const alwaysWhole = 1 << 62 // and above this, the conversion may overflow
	x := v.Number()
	return x < alwaysWhole && x != float64(int64(x))
}
