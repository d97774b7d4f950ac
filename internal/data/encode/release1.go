package encode

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
)

// FitRelease1 is [Fit] by the first release's rules, under which its searches must resume.
func FitRelease1(d *dataset.Dataset, scale Scale) (*Encoding, diag.Notes, error) {
	return method{scale: scale, release1: true}.fit(d)
}

var release1IdentifierName = pattern.Lazy{
	Expr: `^((?i:id|index|row ?names?|unnamed: 0|__index_level_\d+__|.*[-_. ]id)|.*[a-z](Id|ID))$`,
}

// asInRelease1 completes the guess for a column whose role is known.
func (g columnGuess) asInRelease1(d *dataset.Dataset, c *table.Column, counts cell.TypeCounts, sample []cell.Value,
) columnGuess {
	isFlag := g.role == categoryRole && g.hasMissing
	isNonFinite := counts.Texts > 0 && !counts.HasWords
	g.constant = len(sample) == 0 || len(sample) == 1 && !isFlag && !isNonFinite
	if c.Is(table.Categorical) || g.role != numberRole && g.role != categoryRole {
		return g
	}
	named := release1IdentifierName.Match(c.Name) || c.Index == 0 && d.HasIndex()
	g.identifier = named && differsInMostRows(c, 0) && !hasFractions(c) ||
		g.role == categoryRole && differsInMostRows(c, fewTexts)
	return g
}

// release1Levels returns the categories of a column, among which equal numbers are one.
func release1Levels(c *table.Column) []string {
	var levels []string
	for _, v := range c.Distinct(c.Len()) {
		levels = append(levels, v.String())
	}
	return levels
}
