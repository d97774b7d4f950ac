package dataset

import (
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
	indexes := [2]NameIndex{p[0].ByName(), p[1].ByName()}
	for _, list := range choices.lists() {
		for _, name := range list.names {
			if indexes[0].all(name) == nil && indexes[1].all(name) == nil {
				return Pair{}, nil, p[0].errNotChosen(list.setting, name)
			}
		}
	}
	var own [2]Choices
	for i, index := range indexes {
		own[i] = Choices{
			Ignore:      index.Present(choices.Ignore),
			Keep:        index.Present(choices.Keep),
			Categorical: index.Present(choices.Categorical),
		}
		if index.Chosen(choices.WeightColumn) != nil && !p.hasReplacedWeights(i, choices.WeightColumn) {
			own[i].WeightColumn = choices.WeightColumn
		}
	}
	if choices.WeightColumn != "" && own[0].WeightColumn == "" && own[1].WeightColumn == "" {
		return Pair{}, nil, p[0].errNotChosen(diag.WeightColumn, choices.WeightColumn)
	}
	for i, d := range p {
		chosen, err := d.WithChoices(own[i])
		if err != nil {
			return Pair{}, nil, err
		}
		p[i] = chosen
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
