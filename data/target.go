package data

import (
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
)

// A Target is the column to be predicted, on the rows that count: those in which
// it has a value, and whose weight is not 0.
type Target struct {
	d     *Dataset
	rows  []int // nil for all
	notes diag.Notes
}

// Target returns the column that training predicts.
func (d *Dataset) Target() (*Target, error) {
	if d == nil || d.rows == 0 {
		return nil, errNoRows
	}
	t, err := d.targetIn(d.target)
	if err != nil || d.targetGiven {
		return t, err
	}
	likely := slices.IndexFunc(d.columns, func(c *column) bool { return targetName().MatchString(c.name) && c.use&ignored == 0 })
	if likely >= 0 && !targetName().MatchString(d.target.name) && !strings.EqualFold(d.target.name, "y") {
		t.notes = append(t.notes, diag.Warnf("the target is the last column, %q; if it should be %q, pass --target %[2]s", t.Name(), d.columns[likely].name))
	}
	return t, nil
}

var targetName = newPattern(`(?i)^(class|label|target|outcome|response|diagnosis|species)$`)

func (d *Dataset) targetIn(c *column) (*Target, error) {
	if c == nil {
		return nil, d.errorf("the rows have no target; give one with --labels")
	}
	n := takeCensus(c.all())
	if n.texts > 0 && !n.words {
		return nil, d.errorAt(n.firstText.row, "the target %q is %s; fix it, or pass --missing %[2]s to leave such rows out", d.title(c), n.firstText.text)
	}
	changed := *d
	changed.target = c
	t, weights := &Target{d: &changed}, d.Weights()
	if n.missing == 0 && !slices.Contains(weights, 0) {
		return t, nil
	}
	firstMissing := -1
	for i, v := range c.all() {
		if !v.missing() && (weights == nil || weights[i] > 0) {
			t.rows = append(t.rows, i)
		} else if v.missing() && firstMissing < 0 {
			firstMissing = i
		}
	}
	if t.rows == nil {
		return nil, d.errorAt(0, "no row has both a value for the target %q and a weight above 0", d.title(c))
	}
	if n.missing > 0 {
		t.notes = append(t.notes, diag.Warnf("left out %d of %d rows, which have no value for the target %q; the first is %s", n.missing, d.rows, t.Name(), d.Place(firstMissing)))
	}
	t.d = changed.pick(t.rows)
	return t, nil
}

// Name returns the column's name.
func (t *Target) Name() string { return t.d.title(t.d.target) }

// Dataset returns the rows that count.
func (t *Target) Dataset() *Dataset { return t.d }

// Origin returns the index that row i of [Target.Dataset] had before any were left out.
func (t *Target) Origin(i int) int {
	if t.rows == nil {
		return i
	}
	return t.rows[i]
}

// Notes report the rows that were left out, and any doubt about the column.
func (t *Target) Notes() diag.Notes { return slices.Clone(t.notes) }

// Numbers returns the target as numbers.
func (t *Target) Numbers() ([]float64, error) {
	if n := takeCensus(t.d.target.all()); n.texts > 0 {
		return nil, t.d.errorAt(n.firstText.row, "target %q: cannot read %s as a number; fix the cell, or pass --task classify if these are classes", t.Name(), clip(n.firstText.text))
	}
	return t.d.target.numbers(), nil
}

// Classes returns the distinct labels, spelled and ordered as they first appear,
// and each row's index among them. Numbers that are equal are one label.
func (t *Target) Classes() (labels []string, class []int, err error) {
	c, index := t.d.target, map[Value]int{}
	class = make([]int, t.d.rows)
	for i, v := range c.all() {
		k, seen := index[v]
		if !seen {
			if k = len(labels); k == maxClasses {
				return nil, nil, t.d.errorAt(i, "target %q has more than %d different values, too many to be classes; pass --task regress, or another --target", t.Name(), maxClasses)
			}
			label := c.book.spelling(i, c.index)
			if Text(label) != v { // as with a decimal comma
				label = v.String()
			}
			index[v], labels = k, append(labels, label)
		}
		class[i] = k
	}
	return labels, class, nil
}

// LooksLikeClasses guesses whether the target holds labels and not quantities:
// text, a few whole numbers that recur, or codes 0, 1, 2, ... that all recur.
func (t *Target) LooksLikeClasses() bool {
	c := t.d.target
	if c.use&categorical != 0 {
		return true
	}
	if takeCensus(c.all()).textual() {
		values := c.distinct(maxClasses)
		return len(values) <= 10 || !areQuantities(values)
	}
	counts := map[float64]int{}
	y := c.numbers()
	for _, v := range y {
		if counts[v]++; v != math.Trunc(v) || len(counts) > maxClasses {
			return false
		}
	}
	k := len(counts)
	if k <= 3 || k <= 10 && 2*k <= len(y) {
		return true
	}
	for _, count := range counts {
		if count < max(2, len(y)/k/100) {
			return false
		}
	}
	first := slices.Min(y)
	return (first == 0 || first == 1) && slices.Max(y)-first == float64(k-1)
}

// IndexLabel returns the index of a label among labels, or -1. Labels that are
// equal numbers match, as 1 and +1 do, and so do true and TRUE.
func IndexLabel(labels []string, label string) int {
	want := Text(label)
	if at := slices.IndexFunc(labels, func(l string) bool { return Text(l) == want }); at >= 0 || booleanPair(want) == nil {
		return at
	}
	return slices.IndexFunc(labels, func(l string) bool { return strings.EqualFold(l, want.text) })
}
