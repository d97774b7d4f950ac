package encode

import (
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// Fit infers how the columns of d become features. The notes report its guesses.
func Fit(d *dataset.Dataset, scale Scale) (*Encoding, diag.Notes, error) {
	if !scaleNames.Has(scale) {
		return nil, nil, diag.Errorf("unknown scale %v", scale)
	}
	if d.Empty() {
		return nil, nil, dataset.ErrNoRows
	}
	if scale == AutoScale {
		scale = defaultScale(d.Kind)
	}
	r := rules{Scale: scale, Header: d.HasHeader, Missing: slices.Clone(d.Missing)}
	if d.Target != nil {
		r.Target = d.Target.Title()
	}
	var notes diag.Notes
	if d.Array != nil {
		layout := ArrayLayout{Width: d.Array.Width(), Indexed: d.Kind == dataset.Indexed, FirstIndex: d.FirstIndex}
		r.Array = fitArray(d, layout, scale)
	} else {
		var err error
		r.Columns, notes, err = fitTable(d, scale)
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

func defaultScale(kind dataset.Kind) Scale {
	switch kind {
	case dataset.Dense:
		return Standard
	case dataset.Pixels:
		return AutoScale // which divides by 255
	default:
		return NoScale
	}
}

// Refit returns an encoding with e's columns, types and categories, whose scaling
// and fill values come from d, a selection of the rows that e was fitted to.
func (e *Encoding) Refit(d *dataset.Dataset) (*Encoding, error) {
	if d.Empty() {
		return nil, dataset.ErrNoRows
	}
	r := e.rules
	if (r.Array == nil) != (d.Array == nil) || len(r.Columns) != len(d.Columns) {
		return nil, d.Errorf("these are not the columns that the encoding was fitted to")
	}
	if r.Array != nil {
		r.Array = fitArray(d, r.Array.ArrayLayout, r.Scale)
	}
	r.Columns = slices.Clone(r.Columns)
	for j, old := range r.Columns {
		rule := *old
		r.Columns[j] = &rule
		if !rule.Role.isScalar() {
			continue
		}
		if err := rule.fitScaler(d, d.Columns[j], r.Scale); err != nil {
			return nil, err
		}
	}
	refitted, err := newEncoding(r)
	return refitted, diag.Locate(err, d.FilePlace())
}

// fitArray returns the rule with a layout's shape, and the scalers of an array.
func fitArray(d *dataset.Dataset, layout ArrayLayout, scale Scale) *arrayRule {
	layout.Index, layout.Scalers = nil, nil
	matrix := d.Matrix()
	switch {
	case scale == NoScale:
	case scale == AutoScale:
		layout.Scalers = slices.Repeat([]Scaler{{Spread: math.MaxUint8}}, d.Array.Width())
	case matrix != nil && matrix.Sparse():
		layout.Index, layout.Scalers = sparseScalers(matrix, scale)
	default:
		layout.Scalers = denseScalers(d, scale)
	}
	return &arrayRule{ArrayLayout: layout}
}

func denseScalers(d *dataset.Dataset, scale Scale) []Scaler {
	summaries := make([]summary, d.Array.Width())
	var buffer []float64
	for i := range d.Rows {
		for j, x := range d.Array.Row(i, &buffer).Values {
			summaries[j].add(x, 1)
		}
	}
	var scalers []Scaler
	for _, s := range summaries {
		scalers = append(scalers, s.scaler(scale))
	}
	return scalers
}

// sparseScalers scales the columns that have entries. It shifts none, so that zeros stay zeros.
func sparseScalers(x *rows.Matrix, scale Scale) (index []int32, scalers []Scaler) {
	height, _ := x.Dims()
	summaries := map[int32]*summary{}
	for i := range height {
		row := x.Row(i)
		for at, j := range row.Index {
			s := summaries[j]
			if s == nil {
				s = new(summary)
				summaries[j] = s
			}
			s.add(row.Values[at], 1)
		}
	}
	index = slices.Sorted(maps.Keys(summaries))
	for _, j := range index {
		s := summaries[j]
		s.add(0, float64(height)-s.count)
		scalers = append(scalers, Scaler{Spread: s.scaler(scale).Spread})
	}
	return index, scalers
}
