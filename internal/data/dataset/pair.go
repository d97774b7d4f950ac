package dataset

import (
	"errors"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
)

// WeightName returns the name for a column of weights that is added to a header:
// "weight", or a longer name if the header has that.
func WeightName(header []string) string {
	name := "weight"
	for slices.ContainsFunc(header, func(other string) bool { return strings.EqualFold(other, name) }) {
		name = "thin_" + name
	}
	return name
}

// A Pair is two datasets that are to be compared, whose columns may differ.
type Pair [2]*Dataset

// Choose applies each choice of a column, but for the target, to whichever tables
// have that column; one must. It then takes a last column that was added under
// its [WeightName] for weights, unless that is ignored.
func (p Pair) Choose(choices Choices) (Pair, diag.Notes, error) {
	var exempt [2]bool
	for i := range p {
		exempt[i] = p.hasReplacedWeights(i, choices.WeightColumn)
	}
	for _, choice := range oneByOne(choices) {
		if err := p.chooseInEither(choice, [2]bool{}); err != nil {
			return Pair{}, nil, err
		}
	}
	if choices.WeightColumn != "" {
		if err := p.chooseInEither(Choices{WeightColumn: choices.WeightColumn}, exempt); err != nil {
			return Pair{}, nil, err
		}
	}

	var notes diag.Notes
	for i, d := range p {
		name := p.addedWeights(i)
		if name == "" || slices.Contains(choices.Ignore, name) {
			continue
		}
		weighted, err := d.WithChoices(Choices{WeightColumn: name})
		if err != nil {
			return Pair{}, nil, err
		}
		p[i] = weighted
		notes.Add(diag.Notef("column %q holds the rows' weights", name).At(d.FilePlace()))
	}
	return p, notes, nil
}

// oneByOne splits the lists of columns into choices of one column each.
func oneByOne(choices Choices) []Choices {
	var each []Choices
	for _, name := range choices.Ignore {
		each = append(each, Choices{Ignore: []string{name}})
	}
	for _, name := range choices.Keep {
		each = append(each, Choices{Keep: []string{name}})
	}
	for _, name := range choices.Categorical {
		each = append(each, Choices{Categorical: []string{name}})
	}
	return each
}

// chooseInEither applies a choice of one column to the tables that have it and are not exempt.
func (p *Pair) chooseInEither(choice Choices, exempt [2]bool) error {
	var absent error
	applied := false
	for i, d := range *p {
		if exempt[i] {
			continue
		}
		chosen, err := d.WithChoices(choice)
		switch {
		case err == nil:
			p[i] = chosen
			applied = true
		case !errors.Is(err, errNoColumn):
			return err
		case absent == nil:
			absent = err
		}
	}
	if applied {
		return nil
	}
	return absent
}

// addedWeights returns the name of table i's last column if that looks like
// weights which were added to the other's columns, or else "".
func (p Pair) addedWeights(i int) string {
	titles := p[i].Titles()
	if len(titles) < 2 || p[i].Weight != nil {
		return ""
	}
	last := titles[len(titles)-1]
	if last != WeightName(titles[:len(titles)-1]) || slices.Contains(p[1-i].Titles(), last) {
		return ""
	}
	return last
}

// hasReplacedWeights reports whether table i has added weights in place of the
// other's weight column, whose position then holds something else.
func (p Pair) hasReplacedWeights(i int, weightColumn string) bool {
	sameWidth := len(p[0].Columns) == len(p[1].Columns)
	return sameWidth && p.addedWeights(i) != "" && !slices.Contains(p[i].Titles(), weightColumn)
}
