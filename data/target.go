package data

import (
	"math"
	"slices"
)

// A Target is the column to be predicted, which has a value in every row.
type Target struct {
	d *Dataset
	c *column
}

// Target returns the column that training predicts.
func (d *Dataset) Target() (*Target, error) { return d.targetIn(d.target) }

func (d *Dataset) targetIn(c *column) (*Target, error) {
	if c == nil {
		return nil, d.errorf("the rows have no target; give one with --labels")
	}
	t := &Target{d, c}
	for i := range d.rows {
		if v := c.at(i); v.missing() {
			return nil, d.errorAt(i, "the target %q is missing; fill it in or delete the row", t.Name())
		} else if !v.isNumber && nonFinite(v.text) && !c.census().words {
			return nil, d.errorAt(i, "the target %q is %s; fix it or delete the row", t.Name(), v)
		}
	}
	return t, nil
}

// Name returns the column's name.
func (t *Target) Name() string { return t.d.title(t.c) }

// Numbers returns the target as numbers.
func (t *Target) Numbers() ([]float64, error) {
	if n := t.c.census(); n.texts > 0 {
		return nil, t.d.errorAt(n.firstText, "target %q: cannot read %s as a number; fix the cell, or pass --task classify if these are classes",
			t.Name(), clip(t.c.at(n.firstText).text))
	}
	return slices.Clone(t.c.numbers), nil
}

// Classes returns the distinct labels, spelled and ordered as they first appear,
// and each row's index among them. Numbers that are equal are one label.
func (t *Target) Classes() (labels []string, class []int, err error) {
	values := t.c.distinct(maxClasses)
	if len(values) > maxClasses {
		return nil, nil, t.d.errorf("target %q has more than %d different values, too many to be classes; pass --task regress, or another --target", t.Name(), maxClasses)
	}
	index := make(map[Value]int, len(values))
	for k, v := range values {
		label, spelled := t.c.spelling[v.number]
		if !v.isNumber || !spelled || Text(label) != v {
			label = v.String()
		}
		index[v], labels = k, append(labels, label)
	}
	class = make([]int, t.d.rows)
	for i := range class {
		class[i] = index[t.c.at(i)]
	}
	return labels, class, nil
}

// LooksLikeClasses guesses whether the target holds labels and not quantities:
// text, a few whole numbers that recur, or codes 0, 1, 2, ... that all recur.
func (t *Target) LooksLikeClasses() bool {
	n := t.c.census()
	if n.textual() || t.c.use&categorical != 0 {
		return true
	}
	counts := map[float64]int{}
	for _, y := range t.c.numbers {
		if counts[y]++; y != math.Trunc(y) || len(counts) > maxClasses {
			return false
		}
	}
	k := len(counts)
	if k <= 3 || k <= 10 && 2*k <= t.d.rows {
		return true
	}
	first := slices.Min(t.c.numbers)
	for _, count := range counts {
		if count < max(2, t.d.rows/k/100) {
			return false
		}
	}
	return (first == 0 || first == 1) && slices.Max(t.c.numbers)-first == float64(k-1)
}

// IndexLabel returns the index of a label among labels, or -1. Labels that are
// equal numbers match, as 1 and +1 do.
func IndexLabel(labels []string, label string) int {
	want := Text(label)
	return slices.IndexFunc(labels, func(l string) bool { return Text(l) == want })
}
