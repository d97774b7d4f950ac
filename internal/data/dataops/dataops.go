// Package dataops gives the module's own packages the operations on package
// data's types that are not public.
package dataops

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
)

// Place says where row i of d came from.
func Place(d *data.Dataset, i int) diag.Place { return d.PlaceOf(i) }

// Join returns the features of the datasets' rows, one dataset after another.
func Join(sets ...*data.Dataset) (*data.Dataset, error) { return data.Join(sets...) }

// IndexLabel returns the index of a label among labels, or -1.
func IndexLabel(labels []string, label string) int { return data.IndexLabel(labels, label) }

// Refit returns e with its scaling and fill values taken from d alone.
func Refit(e *data.Encoding, d *data.Dataset) (*data.Encoding, error) { return e.Refit(d) }

// FindTarget returns the column of d that holds what the training target of e held.
func FindTarget(e *data.Encoding, d *data.Dataset) (*data.Target, error) { return e.Target(d) }

// TargetRows returns the rows that count: those with a target and a weight above 0.
func TargetRows(t *data.Target) *data.Dataset { return t.Dataset() }

// Origin returns the index that row i of [TargetRows] had before any were left out.
func Origin(t *data.Target, i int) int { return t.Origin(i) }

// LooksLikeClasses guesses whether a target holds labels and not quantities.
func LooksLikeClasses(t *data.Target) bool { return t.LooksLikeClasses() }

// An ArrayLayout is a [data.ArrayLayout] with the fields Partial and DropOthers.
type ArrayLayout = data.ArrayLayout

// Layout is [data.Encoding.Layout] with every field.
func Layout(e *data.Encoding) (ArrayLayout, bool) { return e.Layout() }

// NewArrayEncoding is [data.NewArrayEncoding] with every field.
func NewArrayEncoding(l ArrayLayout) (*data.Encoding, error) { return data.NewArrayEncoding(l) }

// ReadOneOfPair reads one of two files, which [MatchPair] then takes.
func ReadOneOfPair(r io.Reader, name string, options data.ReadOptions) (*data.Dataset, error) {
	options.WeightColumn, options.Ignore, options.Keep, options.Categorical = "", nil, nil, nil
	return data.Read(r, name, options)
}

// MatchPair applies each choice of a column to whichever tables have it, and
// takes a last column that is named as by [WeightName] for weights.
func MatchPair(sets [2]*data.Dataset, o data.ReadOptions) ([2]*data.Dataset, diag.Notes, error) {
	var choices []data.ReadOptions
	for _, name := range o.Ignore {
		choices = append(choices, data.ReadOptions{Ignore: []string{name}})
	}
	for _, name := range o.Keep {
		choices = append(choices, data.ReadOptions{Keep: []string{name}})
	}
	for _, name := range o.Categorical {
		choices = append(choices, data.ReadOptions{Categorical: []string{name}})
	}
	var reweighted [2]bool
	if o.WeightColumn != "" {
		choices = append(choices, data.ReadOptions{WeightColumn: o.WeightColumn})
		for i, d := range sets {
			names, other := d.Columns(), sets[1-i]
			reweighted[i] = addedWeights(d, other) != "" && len(names) == len(other.Columns()) &&
				!slices.Contains(names, o.WeightColumn)
		}
	}
	for _, choice := range choices {
		var absent [2]error
		for i, d := range sets {
			if choice.WeightColumn != "" && reweighted[i] {
				_, absent[i] = sets[1-i].WithColumns(choice)
				continue
			}
			chosen, err := d.WithColumns(choice)
			switch {
			case errors.Is(err, data.ErrNoColumn):
				absent[i] = err
			case err != nil:
				return sets, nil, err
			default:
				sets[i] = chosen
			}
		}
		if absent[0] != nil && absent[1] != nil {
			return sets, nil, absent[0]
		}
	}
	var notes diag.Notes
	for i, d := range sets {
		if name := addedWeights(d, sets[1-i]); name != "" && !slices.Contains(o.Ignore, name) {
			weighted, err := d.WithColumns(data.ReadOptions{WeightColumn: name})
			if err != nil {
				return sets, nil, err
			}
			sets[i] = weighted
			notes.Add(diag.Notef("column %q holds the rows' weights", name).At(diag.Place{File: d.Name()}))
		}
	}
	return sets, notes, nil
}

func addedWeights(d, other *data.Dataset) string {
	names := d.Columns()
	if len(names) < 2 || d.Weights() != nil {
		return ""
	}
	last := names[len(names)-1]
	if last != WeightName(names[:len(names)-1]) || slices.Contains(other.Columns(), last) {
		return ""
	}
	return last
}

// WeightName returns "weight", or a longer name if the header has that.
func WeightName(header []string) string {
	name := "weight"
	for slices.ContainsFunc(header, func(other string) bool { return strings.EqualFold(other, name) }) {
		name = "thin_" + name
	}
	return name
}
