package encode

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
)

var (
	// A name in small letters needs a known stem, as paid and humid name no identifiers.
	identifierName = pattern.Lazy{
		Expr: `^((?i:(.*[-_. ])?(id|uuid|guid)|id[-_. ].*|index|row ?names?|` +
			`(account|animal|case|client|cust|customer|device|employee|household|item|member|order|participant|` +
			`passenger|patient|person|product|record|row|sample|session|store|student|subject|user)id|` +
			`(account|case|client|customer|employee|member|participant|patient|student|subject)` +
			`[-_. ]?(no\.?|nr|number)|participant|patient|subject)|.*[a-z](Id|ID))$`,
	}
	indexName = pattern.Lazy{Expr: `(?i)^(unnamed: 0(\.\d+)*|__index_level_\d+__)$`}
)

// isIndex reports whether a column is the index of a data frame, and has no name of its own.
func isIndex(d *dataset.Dataset, c *table.Column) bool {
	return indexName.Match(c.Name) || c.Index == 0 && d.HasIndex()
}

// isNamedIdentifier reports whether a column's numbers are names, and no quantities.
func isNamedIdentifier(d *dataset.Dataset, c *table.Column) bool {
	return (identifierName.Match(c.Name) || isIndex(d, c)) && !hasFractions(c)
}

func hasFractions(c *table.Column) bool {
	for _, v := range c.All() {
		if isFraction(v) {
			return true
		}
	}
	return false
}

func isFraction(v cell.Value) bool { return v.Number() != math.Trunc(v.Number()) }

// differsInMostRows reports whether a column has more values than half the rows, and than a minimum.
func differsInMostRows(c *table.Column, minimum int) bool {
	limit := max(c.Len()/2, minimum)
	return len(c.Distinct(limit)) > limit
}

// hasFewRowsEach reports whether a column's values are like patients, and not like
// stores: too many, with too few rows each, to learn anything of one.
func hasFewRowsEach(c *table.Column) bool {
	const manyRows, fewValues = 15, 4
	limit := max(c.Len()/manyRows, min(c.Len()/2, fewValues))
	return len(c.Distinct(limit)) > limit
}

// countsRows reports whether a column numbers the rows from 0 or 1. They may have
// been shuffled since, and some taken out.
func countsRows(c *table.Column, fewestRows int) bool {
	// An event with this many expected occurrences fails to occur once in a million times.
	const certain = 14
	var numbers []float64
	for _, v := range c.All() {
		if v.IsMissing() {
			continue
		}
		if !v.IsNumber() || v.Number() < 0 || isFraction(v) {
			return false
		}
		numbers = append(numbers, v.Number())
	}
	if len(numbers) < fewestRows {
		return false
	}
	slices.Sort(numbers)
	smallestStep := math.Inf(1)
	for i := range len(numbers) - 1 {
		smallestStep = min(smallestStep, numbers[i+1]-numbers[i])
	}
	if smallestStep != 1 {
		return false
	}
	n := float64(len(numbers))
	first, last := numbers[0], numbers[len(numbers)-1]
	span := last - first + 1
	if span == n {
		return first <= 1
	}
	// A quantity in this span would have repeated, and a counter would have started about here.
	expectedRepeats := n * (n - 1) / (2 * span)
	expectedBeforeFirst := (first - 1) * n / span
	return expectedRepeats > certain && expectedBeforeFirst < certain
}

// IdentifierGroups returns the name of the column that says which rows belong to one
// subject, and each row's group. dataops.IdentifierGroups has the rules.
func IdentifierGroups(d *dataset.Dataset) (column string, groups []int) {
	fewest := d.Rows
	for _, c := range d.Columns {
		hasOtherUse := c == d.Target || c == d.Weight || c.Is(table.Kept|table.Categorical)
		if hasOtherUse || !identifierName.Match(c.Name) || hasFractions(c) || !hasFewRowsEach(c) {
			continue
		}
		if own, count := groupByValue(c); count < fewest {
			column = c.Name
			groups = own
			fewest = count
		}
	}
	return column, groups
}

// groupByValue numbers a column's values. Each missing cell is a group of its own.
func groupByValue(c *table.Column) (groups []int, count int) {
	names, groups := c.Categories(c.Len())
	count = len(names)
	for i, group := range groups {
		if group < 0 {
			groups[i] = count
			count++
		}
	}
	return groups, count
}
