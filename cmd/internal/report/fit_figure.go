package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/model"
)

// The numbers of points at which a model is evaluated for its figure.
const (
	curvePoints = 400
	fieldWidth  = 120
	fieldHeight = 90
)

// drawFit draws a model of one or two numbers over its rows, in the user's units.
// For any other model it returns nil.
func drawFit(m *model.Model, d *data.Dataset) chart.Figure {
	p := newPlane(m)
	if p == nil {
		return nil
	}
	s, err := p.scatter(d)
	if err != nil {
		return nil
	}
	if len(p.axes) == 1 {
		return p.curve(s)
	}
	return p.field(s)
}

// A plane is a model as a function of its one or two numbers.
type plane struct {
	parts     model.Parts
	axes      []planeAxis
	predictor *model.Predictor
	raw       []float64 // a row for the predictor
}

type planeAxis struct {
	name     string
	position int // in a raw row
	scaler   data.Scaler
}

// newPlane returns nil unless the model's features are one or two plain numbers.
func newPlane(m *model.Model) *plane {
	encoding := m.Parts().Encoding
	if encoding.Features() > 2 {
		return nil
	}
	inputs := encoding.Inputs()
	layout, _ := encoding.Layout() // of no width for a table
	for j := range layout.Width {
		scaler, _ := layout.Scaler(j)
		inputs = append(inputs, data.Input{Name: fmt.Sprint("feature ", j+1), Kind: "number", Scaler: scaler})
	}
	var axes []planeAxis
	for j, input := range inputs {
		if !input.Used() {
			continue
		}
		if input.Kind != "number" {
			return nil
		}
		axes = append(axes, planeAxis{name: input.Name, position: j, scaler: input.Scaler})
	}
	return &plane{parts: m.Parts(), axes: axes, predictor: m.NewPredictor(), raw: make([]float64, len(inputs))}
}

// at returns the predicted number, the decision value between two classes, or a class's index.
func (p *plane) at(point ...float64) float64 {
	for k, axis := range p.axes {
		p.raw[axis.position] = point[k]
	}
	answer, err := p.predictor.Predict(p.raw)
	labels := p.parts.Labels
	switch {
	case err != nil:
		return math.NaN()
	case len(labels) == 2:
		return -answer.Decisions[0]
	case len(labels) > 0:
		return float64(slices.Index(labels, answer.Label))
	}
	return answer.Value
}

// coordinates returns encoded rows in the user's units, axis by axis.
func (p *plane) coordinates(x *data.Matrix) (byAxis [2][]float64) {
	n, _ := x.Dims()
	for k, axis := range p.axes {
		for i := range n {
			byAxis[k] = append(byAxis[k], axis.scaler.Invert(x.At(i, k)))
		}
	}
	return byAxis
}

// A scatter holds the points that are drawn over a model.
type scatter struct {
	rows, atoms [2][]float64 // by axis
	targets     []float64    // each row's number, or the index of its class
	targetName  string
}

// scatter returns the rows of d that have a target, and the atoms if they are points.
func (p *plane) scatter(d *data.Dataset) (scatter, error) {
	target, err := dataops.FindTarget(p.parts.Encoding, d)
	if err != nil {
		return scatter{}, err
	}
	x, _, err := p.parts.Encoding.Apply(dataops.TargetRows(target))
	if err != nil {
		return scatter{}, err
	}
	s := scatter{rows: p.coordinates(x), targetName: cmp.Or(target.Name(), "target")}
	if p.parts.Expansion.Feature == model.Section {
		s.atoms = p.coordinates(p.parts.Expansion.Atoms)
	}
	if p.parts.Task == model.Regress {
		s.targets, err = target.Numbers()
		return s, err
	}
	labels, classes, err := target.Classes()
	for _, class := range classes {
		s.targets = append(s.targets, float64(dataops.IndexLabel(p.parts.Labels, labels[class])))
	}
	return s, err
}

func (p *plane) field(s scatter) chart.Field {
	f := chart.Field{
		XLabel:     p.axes[0].name,
		YLabel:     p.axes[1].name,
		ValueLabel: s.targetName,
		X:          chart.Span(s.rows[0], fieldWidth),
		Y:          chart.Span(s.rows[1], fieldHeight),
		Classes:    p.parts.Labels,
		Decision:   len(p.parts.Labels) == 2,
	}
	for _, y := range f.Y {
		for _, x := range f.X {
			f.Values = append(f.Values, p.at(x, y))
		}
	}
	for i, target := range s.targets {
		f.Points = append(f.Points, chart.Point{X: s.rows[0][i], Y: s.rows[1][i], Value: target})
	}
	for j, x := range s.atoms[0] {
		f.Atoms = append(f.Atoms, chart.Point{X: x, Y: s.atoms[1][j]})
	}
	return f
}

func (p *plane) curve(s scatter) chart.Chart {
	fit := chart.Series{Name: "model", X: chart.Span(s.rows[0], curvePoints)}
	for _, x := range fit.X {
		y := p.at(x)
		if len(p.parts.Labels) == 2 {
			y = (1 + math.Copysign(1, y)) / 2 // the index of the class, as the rows show theirs
		}
		fit.Y = append(fit.Y, y)
	}
	label := s.targetName
	if p.parts.Task == model.Classify {
		label += ", from 0: " + Few(p.parts.Labels)
	}
	c := chart.Chart{
		X:      chart.Axis{Label: p.axes[0].name},
		Y:      chart.Axis{Label: label},
		Series: []chart.Series{{Name: "rows", Style: chart.Points, X: s.rows[0], Y: s.targets}, fit},
	}
	left, right := fit.X[0], fit.X[len(fit.X)-1]
	atoms := slices.DeleteFunc(s.atoms[0], func(x float64) bool { return x < left || x > right })
	if len(atoms) > 0 {
		c.Series = append(c.Series, chart.Series{Name: "atoms", Style: chart.Rug, X: atoms})
	}
	return c
}
