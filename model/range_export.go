package model

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// maxRangeLines bounds a range file, for each line of which svm-scale works on every row.
const maxRangeLines = 1 << 24

// A rangeBuilder makes the range file that scales as an encoding does.
type rangeBuilder struct {
	features []svmscale.Feature
	// needed says that some feature is scaled or dropped.
	needed bool
	// clips says that some feature has a limit, which a range file cannot hold.
	clips bool
}

// rangeOf returns the range file that encodes as e does, or nil if e changes nothing.
func rangeOf(e *data.Encoding) (*svmscale.Range, error) {
	var b rangeBuilder
	var err error
	if layout, isArray := dataops.Layout(e); isArray {
		err = b.addArray(layout)
	} else {
		err = b.addTable(e)
	}
	if err != nil || !b.needed {
		return nil, err
	}
	if err := b.check(); err != nil {
		return nil, err
	}
	return &svmscale.Range{To: svmscale.Interval{Low: 0, High: 1}, Features: b.features, Exported: true}, nil
}

// add gives an index the interval that its scaler maps to [0, 1].
func (b *rangeBuilder) add(index int, s data.Scaler) {
	from := svmscale.Interval{Low: s.Center, High: s.Center + s.Spread}
	b.features = append(b.features, svmscale.Feature{Index: int32(index), Interval: from})
	b.clips = b.clips || s.Limit > 0
	if s != (data.Scaler{Spread: 1}) {
		b.needed = true
	}
}

func (b *rangeBuilder) addTable(e *data.Encoding) error {
	for _, mark := range e.Missing() {
		if cell.Parse(mark).IsNumber() {
			return orONNX(diag.Errorf("LIBSVM has no missing cells, and the model takes %s for one", mark))
		}
	}
	for j, input := range e.Inputs() {
		switch {
		case !input.Used():
			b.needed = true
		case input.Kind == "category" || input.Kind == "date":
			return orONNX(diag.Errorf("LIBSVM reads only numbers, and column %q is a %s", input.Name, input.Kind))
		case input.HadGaps:
			const format = "LIBSVM has no missing cells, and the model fills those that training met in column %q"
			return orONNX(diag.Errorf(format, input.Name))
		default:
			b.add(j+1, input.Scaler)
		}
	}
	return nil
}

func (b *rangeBuilder) addArray(layout dataops.ArrayLayout) error {
	if len(layout.Scalers) == 0 {
		return nil
	}
	b.needed = layout.DropOthers
	if layout.DropOthers && len(layout.Index) > 0 {
		for i, j := range layout.Index {
			b.add(int(j)+layout.FirstIndex, layout.Scalers[i])
		}
		return nil
	}
	if layout.Width > maxRangeLines {
		return diag.Errorf("a range file would need a line for each of %d indices", layout.Width).
			Advise("train with %v", diag.Scale.To("none"))
	}
	for j := range layout.Width {
		s, _ := layout.Scaler(j)
		b.add(j+layout.FirstIndex, s)
	}
	return nil
}

// check says why svm-scale would not scale the features as the encoding does.
func (b *rangeBuilder) check() error {
	if b.clips {
		return orONNX(diag.Errorf("the model clips a feature that had far-off cells, which svm-scale cannot do").
			Advise("fix those cells and train again"))
	}
	for _, f := range b.features {
		if f.Index == 0 {
			return orONNX(diag.Errorf("the model scales data with an index 0, which LIBSVM's svm-scale drops").
				Advise("train with %v", diag.Scale.To("none")))
		}
		if f.Low == f.High || math.IsInf(f.High, 0) {
			return orONNX(diag.Errorf("feature %d is too far from 0 for a range file to hold its scaling", f.Index).
				Advise("leave it out of training"))
		}
	}
	return nil
}
