package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// A plane is a model of one or two numbers, in the user's units.
type plane struct {
	parts     model.Parts
	predictor *model.Predictor
	raw       []float64 // a row for the predictor
	axes      []planeAxis
}

type planeAxis struct {
	name     string
	position int // in a raw row
	scaler   data.Scaler
}

// newPlane returns nil unless the model's features are one or two plain numbers.
func newPlane(m *model.Model) *plane {
	p := &plane{parts: m.Parts()}
	e := p.parts.Encoding
	if e.Features() > 2 {
		return nil
	}
	inputs := e.Inputs()
	layout, _ := e.Layout()
	for j := range layout.Width {
		scaler, _ := layout.Scaler(j)
		inputs = append(inputs, data.Input{Name: fmt.Sprint("feature ", j+1), Kind: "number", Scaler: scaler})
	}
	p.predictor, p.raw = m.NewPredictor(), make([]float64, len(inputs))
	for j, input := range inputs {
		if input.Used() && input.Kind != "number" {
			return nil
		} else if input.Used() {
			p.axes = append(p.axes, planeAxis{input.Name, j, input.Scaler})
		}
	}
	return p
}

// at returns the predicted number, the decision value between two classes, or a class's index.
func (p *plane) at(point ...float64) float64 {
	for k, axis := range p.axes {
		p.raw[axis.position] = point[k]
	}
	answer, err := p.predictor.Predict(p.raw)
	switch labels := p.parts.Labels; {
	case err != nil:
		return math.NaN()
	case len(labels) == 2:
		return -answer.Decisions[0]
	case len(labels) > 0:
		return float64(slices.Index(labels, answer.Label))
	}
	return answer.Value
}

// columns returns encoded rows in the user's units, column by column.
func (p *plane) columns(x *data.Matrix) (columns [2][]float64) {
	rows, _ := x.Dims()
	for i := range rows {
		for k, axis := range p.axes {
			columns[k] = append(columns[k], axis.scaler.Invert(x.At(i, k)))
		}
	}
	return columns
}

// truth returns the rows that have a target, and its numbers or the indices of its classes.
func (p *plane) truth(d *data.Dataset) (x *data.Matrix, y []float64, name string, err error) {
	target, err := p.parts.Encoding.Target(d)
	if err != nil {
		return nil, nil, "", err
	}
	if x, _, err = p.parts.Encoding.Apply(target.Dataset()); err != nil {
		return nil, nil, "", err
	}
	if p.parts.Task == model.Regress {
		y, err = target.Numbers()
		return x, y, target.Name(), err
	}
	labels, class, err := target.Classes()
	for _, c := range class {
		y = append(y, float64(data.IndexLabel(p.parts.Labels, labels[c])))
	}
	return x, y, target.Name(), err
}

// drawFit draws a model of one or two numbers over its rows. For others it returns nil.
func drawFit(m *model.Model, d *data.Dataset) chart.Figure {
	p := newPlane(m)
	if p == nil {
		return nil
	}
	x, y, name, err := p.truth(d)
	if err != nil {
		return nil
	}
	rows, atoms, name := p.columns(x), [2][]float64{}, cmp.Or(name, "target")
	if e := p.parts.Expansion; e.Feature == model.Section {
		atoms = p.columns(e.Atoms)
	}
	if len(p.axes) == 1 {
		return p.curve(rows[0], y, atoms[0], name)
	}
	f := chart.Field{
		XLabel: p.axes[0].name, YLabel: p.axes[1].name, ValueLabel: name, X: chart.Span(rows[0], 120), Y: chart.Span(rows[1], 90),
		Classes: p.parts.Labels, Decision: len(p.parts.Labels) == 2,
	}
	for _, v := range f.Y {
		for _, u := range f.X {
			f.Values = append(f.Values, p.at(u, v))
		}
	}
	for i, value := range y {
		f.Points = append(f.Points, chart.Point{X: rows[0][i], Y: rows[1][i], Value: value})
	}
	for j, u := range atoms[0] {
		f.Atoms = append(f.Atoms, chart.Point{X: u, Y: atoms[1][j]})
	}
	return f
}

func (p *plane) curve(x, y, atoms []float64, name string) chart.Chart {
	fit := chart.Series{Name: "model", X: chart.Span(x, 400)}
	for _, u := range fit.X {
		v := p.at(u)
		if len(p.parts.Labels) == 2 { // the class, as the rows show theirs
			v = (1 + math.Copysign(1, v)) / 2
		}
		fit.Y = append(fit.Y, v)
	}
	if p.parts.Task == model.Classify {
		name += ", from 0: " + few(p.parts.Labels)
	}
	c := chart.Chart{X: chart.Axis{Label: p.axes[0].name}, Y: chart.Axis{Label: name}, Series: []chart.Series{{Name: "rows", Style: chart.Points, X: x, Y: y}, fit}}
	atoms = slices.DeleteFunc(atoms, func(a float64) bool { return a < fit.X[0] || a > fit.X[len(fit.X)-1] })
	if len(atoms) > 0 {
		c.Series = append(c.Series, chart.Series{Name: "atoms", Style: chart.Rug, X: atoms})
	}
	return c
}
