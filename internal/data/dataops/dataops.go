// Package dataops gives the module's own packages the operations on package
// data's types that are not public. Those types are defined on the ones of
// packages dataset and encode, so a pointer conversion leads from one to the other.
package dataops

import (
	"io"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/encode"
	"github.com/kernwright/kernwright/internal/data/read"
)

func inner(d *data.Dataset) *dataset.Dataset  { return (*dataset.Sealed)(d).Open() }
func public(d *dataset.Dataset) *data.Dataset { return (*data.Dataset)(dataset.Seal(d)) }

// Place says where row i of d came from.
func Place(d *data.Dataset, i int) diag.Place { return inner(d).Place(i) }

// WithName returns d under another name, for messages.
func WithName(d *data.Dataset, name string) *data.Dataset {
	named := *inner(d)
	named.Source = name
	return public(&named)
}

// Join returns the features of the datasets' rows, one dataset after another, so
// that one encoding can be fitted to them all. Weights and any target that was
// asked for are left out, and so are the largest table's identifiers. Every other
// column is a feature: the last one too, and those that are constant.
//
// Tables must have the same features. They match by name, or by position where
// one has no names or is an array.
func Join(sets ...*data.Dataset) (*data.Dataset, error) {
	parts := make([]*dataset.Dataset, len(sets))
	for i, d := range sets {
		parts[i] = inner(d)
	}
	joined, err := encode.Join(parts...)
	return public(joined), err
}

// IndexLabel returns the index of a label among labels, or -1. Labels that are
// equal numbers match, as 1 and +1 do, and so do true and TRUE.
func IndexLabel(labels []string, label string) int { return cell.IndexLabel(labels, label) }

// FitScaler is [data.FitScaler] for values with weights, of which k counts as k copies. Nil weights are all 1.
func FitScaler(values, weights []float64, scale data.Scale) (data.Scaler, error) {
	return encode.FitScaler(values, weights, scale)
}

// AsRelease1 returns d, marked so that its encoding and a learner's defaults are
// chosen by the first release's rules, under which that release's searches must resume.
func AsRelease1(d *data.Dataset) *data.Dataset {
	marked := *inner(d)
	marked.Release1 = true
	return public(&marked)
}

// IsRelease1 reports whether d, which may be nil, is from [AsRelease1].
func IsRelease1(d *data.Dataset) bool { return d != nil && inner(d).Release1 }

// WithGroups returns d with the user's group for each row, as any integer.
func WithGroups(d *data.Dataset, groups []int) *data.Dataset {
	grouped := *inner(d)
	grouped.Groups = groups
	return public(&grouped)
}

// Groups returns what [WithGroups] was given for the rows of d, or nil.
func Groups(d *data.Dataset) []int { return inner(d).Groups }

// IdentifierGroups returns each row's group, from 0, by a column that is named as an
// identifier and has a few rows for each value, as patient_id may. Of several it takes
// the one with the fewest groups. It may be ignored, but not kept or categorical. The
// groups are nil if there is no such column.
func IdentifierGroups(d *data.Dataset) (column string, groups []int) {
	return encode.IdentifierGroups(inner(d))
}

// Refit returns an encoding with e's columns, types and categories, whose scaling
// and fill values come from d alone. That is what a fold of a cross-validation
// needs. d must be a selection of the rows that e was fitted to.
func Refit(e *data.Encoding, d *data.Dataset) (*data.Encoding, error) {
	refitted, err := (*encode.Encoding)(e).Refit(inner(d))
	return (*data.Encoding)(refitted), err
}

// ErrDoubtfulTarget is in the error for a table that has two likely targets, and names neither.
var ErrDoubtfulTarget = dataset.ErrDoubtfulTarget

// FindTarget returns the column of d that holds what the training target of e held.
func FindTarget(e *data.Encoding, d *data.Dataset) (*data.Target, error) {
	target, err := (*encode.Encoding)(e).Target(inner(d))
	return (*data.Target)(target), err
}

// CheckExtraColumn refuses a table that goes by position and has one column more than
// e's features, unless that column can be the target: of a classifier with these
// labels, or of a regressor with this scaler.
func CheckExtraColumn(e *data.Encoding, d *data.Dataset, labels []string, scaler data.Scaler) error {
	return (*encode.Encoding)(e).CheckExtraColumn(inner(d), labels, scaler)
}

// WithoutTotals returns d less any rows at its end that sum up the others, and a note of those.
func WithoutTotals(d *data.Dataset) (*data.Dataset, diag.Notes) {
	body, notes := inner(d).WithoutTotals()
	return public(body), notes
}

// TargetRows returns the rows that count: those with a target, and a weight above 0.
func TargetRows(t *data.Target) *data.Dataset { return public((*dataset.Target)(t).Dataset()) }

// Origin returns the index that row i of [TargetRows] had before any were left out.
func Origin(t *data.Target, i int) int { return (*dataset.Target)(t).Origin(i) }

// LooksLikeClasses guesses whether a target holds labels and not quantities.
func LooksLikeClasses(t *data.Target) bool { return (*dataset.Target)(t).LooksLikeClasses() }

// An ArrayLayout is a [data.ArrayLayout], and also says what becomes of columns
// that it has no scaler or no room for.
type ArrayLayout = encode.ArrayLayout

// Layout is [data.Encoding.Layout] with every field.
func Layout(e *data.Encoding) (ArrayLayout, bool) { return (*encode.Encoding)(e).Layout() }

// NewArrayEncoding is [data.NewArrayEncoding] with every field.
func NewArrayEncoding(l ArrayLayout) (*data.Encoding, error) {
	e, err := encode.NewArrayEncoding(l)
	return (*data.Encoding)(e), err
}

// ReadOneOfPair reads one of two files that are to be compared, and leaves the
// options' choice of columns to [MatchPair].
func ReadOneOfPair(r io.Reader, name string, options data.ReadOptions) (*data.Dataset, error) {
	d, err := read.OneOfPair(r, name, read.Options(options))
	return public(d), err
}

// MatchPair applies each of the options' choices of a column to whichever tables
// have that column; one must. A last column that only one table has, and that is
// named as by [WeightName], holds that table's weights.
func MatchPair(sets [2]*data.Dataset, options data.ReadOptions) ([2]*data.Dataset, diag.Notes, error) {
	pair, notes, err := dataset.Pair{inner(sets[0]), inner(sets[1])}.Choose(read.Options(options).Choices())
	return [2]*data.Dataset{public(pair[0]), public(pair[1])}, notes, err
}

// WeightName returns the name for a column of weights that is added to a header.
func WeightName(header []string) string { return dataset.WeightName(header) }
