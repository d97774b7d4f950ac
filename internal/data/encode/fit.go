package encode

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
)

// A method is the way in which an encoding is fitted.
type method struct {
	scale Scale
	// auto leaves wild cells out of the scaling, and gives gaps an indicator.
	auto     bool
	release1 bool
}

// weights returns the weights of d's rows, or nil if they count alike.
func (m method) weights(d *dataset.Dataset) []float64 {
	if m.release1 {
		return nil
	}
	return d.Weights()
}

// Fit infers how the columns of d become features. The notes report its guesses.
func Fit(d *dataset.Dataset, scale Scale) (*Encoding, diag.Notes, error) {
	release1 := d != nil && d.Release1
	return method{scale: scale, auto: scale == AutoScale && !release1, release1: release1}.fit(d)
}

func (m method) fit(d *dataset.Dataset) (*Encoding, diag.Notes, error) {
	if !scaleNames.Has(m.scale) {
		return nil, nil, diag.Errorf("unknown scale %v", m.scale)
	}
	if d.Empty() {
		return nil, nil, dataset.ErrNoRows
	}
	if m.scale == AutoScale {
		m.scale = m.defaultScale(d)
	}
	r := rules{Scale: m.scale, Header: d.HasHeader, Missing: slices.Clone(d.Missing), Exact: !m.release1, method: m}
	if r.Exact {
		r.Dialect = d.Dialect
	}
	if d.Target != nil {
		r.Target = d.Target.Title()
	}
	var notes diag.Notes
	if d.Array != nil {
		layout := ArrayLayout{Width: d.Array.Width(), Indexed: d.Kind == dataset.Indexed, FirstIndex: d.FirstIndex}
		r.Array = m.fitArray(d, layout)
	} else {
		var err error
		r.Columns, notes, err = m.fitTable(d)
		if err != nil {
			return nil, nil, err
		}
	}
	e, err := newEncoding(r)
	if err != nil {
		return nil, nil, diag.Locate(err, d.FilePlace())
	}
	if e.features == 0 {
		return nil, nil, adviseOnGuesses(d.Errorf(
			"no column is left to learn from, among %s: a table needs a target and a feature that varies",
			d.ListColumns()))
	}
	return e, notes, nil
}

func adviseOnGuesses(err *diag.Error) error {
	return err.Advise("%v and %v override the guesses", diag.Keep, diag.Delimiter)
}

func (m method) defaultScale(d *dataset.Dataset) Scale {
	switch {
	case d.Kind == dataset.Pixels:
		return AutoScale // which divides by 255
	case d.Kind != dataset.Dense && (m.release1 || sharesRange(d.Matrix(), d.Weights())):
		return NoScale
	default:
		return Standard
	}
}

// Refit returns an encoding with e's columns, types and categories, whose scaling
// and fill values come from d, a selection of the rows that [Fit] made e from.
func (e *Encoding) Refit(d *dataset.Dataset) (*Encoding, error) {
	if d.Empty() {
		return nil, dataset.ErrNoRows
	}
	r := e.rules
	if (r.Array == nil) != (d.Array == nil) || len(r.Columns) != len(d.Columns) {
		return nil, d.Errorf("these are not the columns that the encoding was fitted to")
	}
	if r.Array != nil {
		r.Array = r.method.fitArray(d, r.Array.ArrayLayout)
	}
	f := r.method.newTableFitter(d)
	r.Columns = slices.Clone(r.Columns)
	for j, old := range r.Columns {
		rule := *old
		r.Columns[j] = &rule
		if !rule.Role.isScalar() {
			continue
		}
		if _, err := f.fitScaler(&rule, d.Columns[j]); err != nil {
			return nil, err
		}
	}
	r.method.scaleLists(r.Columns, f.summaries)
	refitted, err := newEncoding(r)
	return refitted, diag.Locate(err, d.FilePlace())
}
