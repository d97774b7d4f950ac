package cell

import (
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/format/formula"
)

// An Index finds cells among the names of some categories or classes.
type Index struct {
	positions map[Value]int
	// loose makes a cell match by what it would mean in delimited text, rounded to a float64.
	loose bool
	// numeric is set if the names are different numbers, and padded if one of those is a code such as 007.
	numeric, padded bool
}

// NewIndex returns the index in which a cell matches the name that is written as
// it is. Failing that, a number matches an equal one if all the names are numbers,
// and a boolean's word matches in another letter case.
func NewIndex(names []string) Index {
	ix := Index{
		positions: make(map[Value]int, len(names)),
		numeric:   areDifferentNumbers(names),
		padded:    slices.ContainsFunc(names, IsPadded),
	}
	for k, name := range names {
		v := Parse(name)
		if v.isNumber && (ix.numeric || v.String() == name) {
			ix.add(v, k)
		}
		ix.add(Text(Clean(name)), k)
	}
	for k, name := range names {
		if booleanPair(Text(name)) >= 0 && len(name) > 1 { // in a single letter, case may count
			for _, spelling := range letterCases(strings.ToLower(name)) {
				ix.add(Text(spelling), k)
			}
		}
	}
	if len(names) > 1 && AreBooleans(texts(names)) {
		for k, name := range names {
			ix.add(Text(strings.ToLower(name)), k)
			ix.add(Text(strings.ToUpper(name)), k)
		}
	}
	return ix
}

// NewLooseIndex returns the index of a version 1 model, in which 01, 1 and 1.0 are always one.
func NewLooseIndex(names []string) Index {
	ix := Index{positions: make(map[Value]int, len(names)), loose: true}
	for k, name := range names {
		ix.add(looseValue(Text(name)), k)
	}
	for k, name := range names {
		x := Parse(name).number
		if x != 0 && float64(float32(x)) == x { // it may have been a float32
			ix.add(Number(decimal.Widen(float32(x))), k)
		}
		if bare := formula.Unguard(name); bare != name { // the first release read the apostrophe too
			ix.add(Text(bare), k)
		}
		if strings.EqualFold(name, "true") { // each format spells a flag that is set in its own way
			ix.add(Text("true"), k)
			ix.add(Text("True"), k)
			ix.add(Text("TRUE"), k)
		}
	}
	return ix
}

func looseValue(v Value) Value {
	if _, isDuration := parseDuration(v.text); isDuration {
		return Text(v.text)
	}
	if !v.isNumber && !v.isForeign {
		v = Parse(v.text)
	}
	if v.isNumber {
		return Number(v.number)
	}
	return v
}

// add gives a key to the first name that asks for it.
func (ix Index) add(key Value, position int) {
	if _, taken := ix.positions[key]; !taken {
		ix.positions[key] = position
	}
}

// Find returns the position of the name that a cell, as it was written, matches.
func (ix Index) Find(v Value) (position int, found bool) {
	if ix.loose {
		position, found = ix.positions[looseValue(v)]
		return position, found
	}
	if v.isNumber && v.text == "" {
		position, found = ix.positions[v]
		return position, found
	}
	position, found = ix.positions[Text(v.text)]
	isCode := !v.isNumber && (ix.padded || IsPadded(v.text))
	if found || !ix.numeric || isCode || v.isForeign {
		return position, found
	}
	position, found = ix.positions[Parse(v.text)]
	return position, found
}

// Spellings maps each text that the index holds to its name's position.
func (ix Index) Spellings() map[string]int {
	spellings := make(map[string]int, len(ix.positions))
	for key, position := range ix.positions {
		spellings[key.String()] = position
	}
	return spellings
}

// IndexLabel returns the position of a label among labels, as [NewIndex] finds it, or -1.
func IndexLabel(labels []string, label string) int {
	if at := slices.Index(labels, label); at >= 0 {
		return at
	}
	if at, found := NewIndex(labels).Find(Text(Clean(label))); found {
		return at
	}
	return -1
}

// Collide reports whether a loose index would take two names for one, or one for a missing cell.
func Collide(names []string) bool {
	seen := map[Value]bool{{}: true}
	for _, name := range names {
		key := looseValue(Text(name))
		if seen[key] {
			return true
		}
		seen[key] = true
	}
	return false
}

func areDifferentNumbers(names []string) bool {
	seen := map[Value]bool{}
	for _, name := range names {
		v := Parse(name)
		if !v.isNumber || seen[v] {
			return false
		}
		seen[v] = true
	}
	return true
}

func texts(names []string) []Value {
	values := make([]Value, len(names))
	for k, name := range names {
		values[k] = Text(name)
	}
	return values
}
