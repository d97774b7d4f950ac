package model

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	storage "github.com/kernwright/kernwright/internal/engine/rows"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// WithRange takes a model of data that LIBSVM's svm-scale had scaled, and the
// range file of that scaling. It returns the model of the data as they were
// before: it scales the features itself, and answers in the target's own units.
func (m *Model) WithRange(file io.Reader) (*Model, error) {
	r, err := svmscale.Read(file)
	if err != nil {
		return nil, err
	}
	p := m.parts
	old, isArray := p.Encoding.Layout()
	switch {
	case !isArray || !old.Indexed:
		return nil, errors.New("a range file goes with a model of data in LIBSVM's format, which this is not; leave out --range")
	case len(old.Scalers) > 0:
		return nil, errors.New("the model scales its features already; leave out --range")
	case len(r.Features) == 0:
		return nil, errors.New("the range file has no features")
	}
	layout := layoutOf(r, old)
	if p.Encoding, err = data.NewArrayEncoding(layout); err != nil {
		return nil, err
	}
	if p.Expansion.Atoms, err = moveAtoms(p.Expansion.Atoms, old.FirstIndex-layout.FirstIndex, layout); err != nil {
		return nil, err
	}
	if r.Target != nil {
		p.unscaleTarget(scalerOf(r.Target.From, r.Target.To))
	}
	return New(p)
}

func scalerOf(from, to svmscale.Interval) data.Scaler {
	spread := (from.High - from.Low) / (to.High - to.Low)
	if from.Low == from.High {
		spread = 1
	}
	return data.Scaler{Center: from.Low - to.Low*spread, Spread: spread}
}

// layoutOf returns a layout that scales as r does, and has room for the old columns.
func layoutOf(r *svmscale.Range, old data.ArrayLayout) data.ArrayLayout {
	first := min(old.FirstIndex, int(r.Features[0].Index))
	last := max(old.FirstIndex+old.Width-1, int(r.Features[len(r.Features)-1].Index))
	layout := data.ArrayLayout{Width: last - first + 1, Indexed: true, FirstIndex: first, DropOthers: true}
	for _, f := range r.Features {
		layout.Index, layout.Scalers = append(layout.Index, f.Index-int32(first)), append(layout.Scalers, scalerOf(f.Interval, r.To))
	}
	if len(layout.Index) == layout.Width {
		layout.Index = nil
	}
	return layout
}

// moveAtoms returns the atoms in a new layout, with their columns shifted.
func moveAtoms(atoms *data.Matrix, shift int, layout data.ArrayLayout) (*data.Matrix, error) {
	var (
		start   = []int{0}
		index   []int32
		values  []float64
		rows, _ = atoms.Dims()
	)
	for i := range rows {
		for j, v := range atoms.Row(i).All() {
			if v == 0 {
				continue
			}
			if _, used := layout.Scaler(j + shift); !used {
				return nil, fmt.Errorf("the model uses feature %d, which the range file drops, so the two do not belong together", j+shift+layout.FirstIndex)
			}
			index, values = append(index, int32(j+shift)), append(values, v)
		}
		start = append(start, len(values))
	}
	moved, err := data.NewSparse(layout.Width, start, index, values)
	if err != nil {
		return nil, err
	}
	return storage.Compact(moved), nil
}

// unscaleTarget turns a model of the target that s gives into one of the target that s takes.
func (p *Parts) unscaleTarget(s data.Scaler) {
	if p.Task == Regress {
		p.Target = data.Scaler{Center: s.Invert(p.Target.Center), Spread: s.Spread * p.Target.Spread}
		p.Training.Epsilon *= s.Spread
	}
	labels := slices.Clone(p.Labels)
	unscaled := map[string]string{"": ""}
	for i, label := range labels {
		if z, err := strconv.ParseFloat(label, 64); err == nil {
			y, _ := strconv.ParseFloat(strconv.FormatFloat(s.Invert(z), 'g', 14, 64), 64) // less the rounding of s
			labels[i] = data.Number(y).String()
		}
		unscaled[label] = labels[i]
	}
	p.Labels, p.Positive = labels, unscaled[p.Positive]
	p.Certificate = nil // it speaks of the old units and labels
}

// maxRange bounds the lines of a range file, for each of which svm-scale works on every row.
const maxRange = 1 << 24

// rangeOf returns the range file that encodes as e does, or nil if e changes nothing.
func rangeOf(e *data.Encoding) (*svmscale.Range, error) {
	r, needed := &svmscale.Range{To: svmscale.Interval{High: 1}}, false
	add := func(index int, s data.Scaler) {
		r.Features = append(r.Features, svmscale.Feature{Index: int32(index), Interval: svmscale.Interval{Low: s.Center, High: s.Center + s.Spread}})
		needed = needed || s != data.Scaler{Spread: 1}
	}
	for j, input := range e.Inputs() {
		switch {
		case !input.Used():
			needed = true
		case input.Kind == "category" || input.Kind == "date":
			return nil, fmt.Errorf("LIBSVM reads only numbers, and column %q is a %s; %s", input.Name, input.Kind, useONNX)
		default:
			add(j+1, input.Scaler)
		}
	}
	switch a, _ := e.Layout(); {
	case len(a.Scalers) == 0:
	case a.DropOthers && len(a.Index) > 0:
		for i, j := range a.Index {
			add(int(j)+a.FirstIndex, a.Scalers[i])
		}
		needed = true
	case a.Width > maxRange:
		return nil, fmt.Errorf("a range file would need a line for each of %d indices; train with --scale none", a.Width)
	default:
		for j := range a.Width {
			s, _ := a.Scaler(j)
			add(j+a.FirstIndex, s)
		}
		needed = needed || a.DropOthers
	}
	if !needed {
		return nil, nil
	}
	return r, checkRange(r)
}

func checkRange(r *svmscale.Range) error {
	for _, f := range r.Features {
		if f.Index == 0 {
			return fmt.Errorf("the model scales data with an index 0, which LIBSVM's svm-scale drops; train with --scale none, or %s", useONNX)
		}
		if f.Low == f.High || math.IsInf(f.High, 0) {
			return fmt.Errorf("feature %d is too far from 0 for a range file to hold its scaling; leave it out of training, or %s", f.Index, useONNX)
		}
	}
	return nil
}

// libsvmIndex returns the function from a feature to its index in LIBSVM text.
func libsvmIndex(e *data.Encoding) func(feature int) int {
	if a, isArray := e.Layout(); isArray {
		return func(feature int) int { return feature + a.FirstIndex }
	}
	var index []int
	for j, input := range e.Inputs() {
		if input.Used() {
			index = append(index, j+1)
		}
	}
	return func(feature int) int { return index[feature] }
}
