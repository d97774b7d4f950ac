package data

import (
	"slices"
	"strings"
)

// booleanWords lists the words for false and true.
var booleanWords = [][2]string{{"false", "true"}, {"no", "yes"}, {"n", "y"}, {"f", "t"}}

// booleanPair returns the pair of words that v is one of, or nil.
func booleanPair(v Value) *[2]string {
	for i, pair := range booleanWords {
		if strings.EqualFold(v.text, pair[0]) || strings.EqualFold(v.text, pair[1]) {
			return &booleanWords[i]
		}
	}
	return nil
}

// readBoolean takes any of the words, and the numbers 0 and 1.
func readBoolean(v Value) (x float64, ok bool) {
	pair := booleanPair(v)
	if pair == nil {
		return v.number, v == Number(0) || v == Number(1)
	}
	if strings.EqualFold(v.text, pair[1]) {
		return 1, true
	}
	return 0, true
}

// areBooleans reports whether all the values are words of one pair.
func areBooleans(values []Value) bool {
	pair := booleanPair(values[0])
	return pair != nil && !slices.ContainsFunc(values, func(v Value) bool { return booleanPair(v) != pair })
}

// mostly reports whether more than half of the values pass a test.
func mostly(values []Value, passes func(Value) bool) bool {
	n := 0
	for _, v := range values {
		if passes(v) {
			n++
		}
	}
	return 2*n > len(values)
}

var (
	decoratedNumber = newPattern(`^[-+\x{2212}(']?\p{Sc}?\s?-?\d([\d,.'\s\x{a0}\x{202f}]*\d)?\s?[-%\p{Sc})]?$`)
	numberWithUnit  = newPattern(`^[-+]?\d[\d,.]*\s?([^\d\s]\S{0,7})$`)
	versionNumber   = newPattern(`^\d+(\.\d+)*\.\d\d?(\.\d+)+$|^\d+\.\d+\.\d\d?$`)
)

// areQuantities reports whether distinct values are mostly numbers that cannot be
// read as they are: with a currency, a percent sign, grouped digits or one unit.
// They must not pass as categories.
func areQuantities(values []Value) bool {
	unitOf := func(v Value) string {
		if match := numberWithUnit().FindStringSubmatch(v.text); match != nil {
			return match[1]
		}
		return ""
	}
	// A few terms, such as 36 months and 60 months, serve as well as categories.
	unit := unitOf(values[len(values)/2])
	return mostly(values, func(v Value) bool {
		return decoratedNumber().MatchString(v.text) && !versionNumber().MatchString(v.text) || len(values) > 4 && unit != "" && unitOf(v) == unit
	})
}

var identifierName = newPattern(`^((?i:id|index|row ?names?|unnamed: 0|__index_level_\d+__|.*[-_. ]id)|.*[a-z](Id|ID))$`)

// isIdentifier reports whether a column tells rows apart without describing
// them: it differs in most rows, and is text or is named as an index.
func isIdentifier(d *Dataset, c *column, textual bool) bool {
	const fewRows = 20
	indexName := identifierName().MatchString(c.name) || c.index == 0 && d.hasIndex()
	if !indexName && (!textual || d.rows <= fewRows) {
		return false
	}
	values := c.distinct(max(d.rows/2, fewRows))
	fractions := slices.ContainsFunc(values, func(v Value) bool { return v.number != float64(int64(v.number)) && v.number < 1<<62 })
	return len(values) > d.rows/2 && (indexName && !fractions || textual && len(values) > fewRows)
}

// nearTwins returns two of the values that differ only in letter case, spacing
// or a closing full stop, if any do.
func nearTwins(values []string) (a, b string) {
	first := map[string]string{}
	for _, v := range values {
		// Single letters are codes, in which case often counts.
		key := strings.TrimSuffix(looseKey(v), ".")
		if twin, seen := first[key]; seen && len(key) > 1 {
			return twin, v
		}
		first[key] = v
	}
	return "", ""
}
