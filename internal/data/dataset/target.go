package dataset

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/pattern"
	"github.com/kernwright/kernwright/internal/quote"
)

// A Target is the column to be predicted, on the rows that count: those in which
// it has a value, and whose weight is not 0. A row of totals does not count.
type Target struct {
	dataset *Dataset // the rows that count
	origins []int    // their indices among all rows, or nil if all count
	notes   diag.Notes

	// known are a model's labels, which the index finds, if the target is to be scored.
	known []string
	index cell.Index
}

var likelyTargetName = pattern.Lazy{Expr: `(?i)^(class|labels?|target|outcome|response|diagnosis|species)$`}

// ErrDoubtfulTarget is in the error for a table that has two likely targets, and names neither.
var ErrDoubtfulTarget = errors.New("cannot tell which is the target")

// OwnTarget returns the column that training predicts.
func (d *Dataset) OwnTarget() (*Target, error) {
	if d.Empty() {
		return nil, ErrNoRows
	}
	if c := d.likelierTarget(); c != nil {
		return nil, d.Errorf("%w: %q, or the last column, %q", ErrDoubtfulTarget, c.Name, d.Target.Title()).
			Advise("pass %v or %v", diag.Target.To(c.Name), diag.Target.To(d.Target.Title()))
	}
	return d.TargetIn(d.Target)
}

// likelierTarget returns a column that is named as a target, where the default one is not, or nil.
func (d *Dataset) likelierTarget() *table.Column {
	if d.TargetGiven || d.Target == nil {
		return nil
	}
	if likelyTargetName.Match(d.Target.Name) || strings.EqualFold(d.Target.Name, "y") {
		return nil
	}
	for _, c := range d.Columns {
		if likelyTargetName.Match(c.Name) && !c.Is(table.Ignored|table.Kept|table.Categorical) && c != d.Weight {
			return c
		}
	}
	return nil
}

// TargetIn returns a column of d as the target.
func (d *Dataset) TargetIn(c *table.Column) (*Target, error) {
	if c == nil && d.TargetError != nil {
		return nil, d.TargetError
	}
	if c == nil {
		return nil, d.Errorf("the rows have no target").Advise("give one with %v", diag.Labels)
	}
	all := *d
	all.Target = c
	body, notes := all.WithoutTotals()
	t, err := body.rowsThatCount()
	if err != nil {
		return nil, err
	}
	t.notes.Add(notes...)
	return t, nil
}

func (d *Dataset) rowsThatCount() (*Target, error) {
	c := d.Target
	counts := c.CountTypes()
	if counts.Texts > 0 && !counts.HasWords {
		return nil, diag.Errorf("the target is %s", counts.FirstText).At(d.CellPlace(counts.FirstTextRow, c)).
			Advise("fix it").
			Advise("pass %v to leave such rows out", diag.Missing.To(counts.FirstText))
	}
	weights := d.Weights()
	if counts.Missing == 0 && !slices.Contains(weights, 0) {
		return &Target{dataset: d}, nil
	}

	if err := d.checkBareNA(c); err != nil {
		return nil, err
	}

	t := new(Target)
	for i, v := range c.All() {
		switch {
		case v.IsMissing() && t.notes == nil:
			t.notes.Add(diag.Warnf("left out %d of %d rows, which have no value for the target %q; the first is %v",
				counts.Missing, d.Rows, c.Title(), d.Place(i)))
		case !v.IsMissing() && (weights == nil || weights[i] > 0):
			t.origins = append(t.origins, i)
		}
	}
	if t.origins == nil {
		return nil, diag.Errorf("no row has both a value for the target %q and a weight above 0", c.Title()).
			At(d.Place(0))
	}
	var err error
	t.dataset, err = d.Select(t.origins)
	return t, err
}

// Name returns the column's title.
func (t *Target) Name() string { return t.dataset.Target.Title() }

// Dataset returns the rows that count.
func (t *Target) Dataset() *Dataset { return t.dataset }

// Origin returns the index that row i of [Target.Dataset] had before any were left out.
func (t *Target) Origin(i int) int {
	if t.origins == nil {
		return i
	}
	return t.origins[i]
}

// Notes report the rows that were left out.
func (t *Target) Notes() diag.Notes { return slices.Clone(t.notes) }

// Numbers returns the target as numbers.
func (t *Target) Numbers() ([]float64, error) {
	c := t.dataset.Target
	numbers := make([]float64, c.Len())
	for i, v := range c.All() {
		parsed := v.Parsed()
		if !parsed.IsNumber() {
			return nil, diag.Errorf("cannot read %s as a number", quote.Text(v.Text())).
				At(t.dataset.CellPlace(i, c)).
				Advise("fix the cell").
				Advise("pass %v if these are classes", diag.Task.To("classify"))
		}
		numbers[i] = parsed.Number()
	}
	return numbers, nil
}

// Among returns t with its classes spelled as those of the known labels that they match.
func (t *Target) Among(known []string, index cell.Index) *Target {
	among := *t
	among.known = known
	among.index = index
	return &among
}

// Classes returns the distinct labels, spelled and ordered as they first appear,
// and each row's index among them.
func (t *Target) Classes() (labels []string, classes []int, err error) {
	d := t.dataset
	labels, classes = d.Target.CategoriesAmong(t.known, t.index, table.MaxClasses)
	if len(labels) > table.MaxClasses {
		return nil, nil, t.errTooManyClasses(len(classes) - 1)
	}
	for _, label := range labels {
		if err := d.CheckUTF8(d.Target, cell.Text(label)); err != nil {
			return nil, nil, err
		}
	}
	return labels, classes, nil
}

func (t *Target) errTooManyClasses(row int) error {
	return diag.Errorf("target %q has more than %d different values, too many to be classes",
		t.Name(), table.MaxClasses).At(t.dataset.Place(row)).
		Advise("pass %v", diag.Task.To("regress")).
		Advise("name another %v", diag.Target)
}

// CheckUTF8 refuses a column's value as a label or a category if a model file
// could not hold it. Only a binary format can have such a value.
func (d *Dataset) CheckUTF8(c *table.Column, v cell.Value) *diag.Error {
	if utf8.ValidString(v.Text()) {
		return nil
	}
	row := 0
	for i, other := range c.All() {
		if other == v {
			row = i
			break
		}
	}
	return diag.Errorf("%s is not UTF-8 text", quote.Text(v.Text())).At(d.CellPlace(row, c)).
		Advise("save the column as strings, not as bytes")
}
