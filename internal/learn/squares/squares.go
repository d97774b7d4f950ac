// Package squares turns a problem into targets for least squares, and the fits to those into a model.
package squares

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// Targets are what a fit by least squares aims at. A regression has its scaled target, and
// a classifier a target for each class, which is 1 for that class's rows and 0 for the others.
// Of two classes, the second's is left out, as it is 1 less the first's.
type Targets struct {
	// Values has a value for each row, for each target, less that target's mean.
	Values [][]float64
	Means  []float64
	// Scaler has scaled a regression's target, and is the identity for classes.
	Scaler data.Scaler

	problem    *problem.Problem
	twoClasses bool
	root       bool
	bounds     []model.Limits // of each target, which may be infinite; nil until [Targets.WithBounds]
}

// NewTargets returns the targets, centred under some weights for the rows, which may be nil.
func NewTargets(p *problem.Problem, weights []float64) (Targets, error) {
	t := Targets{Scaler: data.Scaler{Spread: 1}, problem: p, twoClasses: len(p.Labels) == 2}
	switch {
	case p.Task == model.Regress:
		var err error
		t.Scaler, err = p.FitScaler(nil, p.Settings.Scale)
		if err != nil {
			return t, err
		}
		scaled := make([]float64, len(p.Y))
		for row, y := range p.Y {
			scaled[row] = t.Scaler.Apply(y)
		}
		t.Values = [][]float64{scaled}
	case len(p.Labels) == 1:
		return t, diag.Errorf("every row has the label %q, so there is nothing to learn", p.Labels[0]).At(p.Place())
	case t.twoClasses:
		t.Values = [][]float64{indicator(p, 0)}
	default:
		for class := range p.Labels {
			t.Values = append(t.Values, indicator(p, class))
		}
	}
	for _, y := range t.Values {
		mean := stat.Mean(y, weights)
		floats.AddConst(-mean, y)
		t.Means = append(t.Means, mean)
	}
	return t, nil
}

func indicator(p *problem.Problem, class int) []float64 {
	y := make([]float64, len(p.Class))
	for _, row := range p.Groups[class] {
		y[row] = 1
	}
	return y
}

// Of returns each target's values for some rows.
func (t Targets) Of(rows []int) [][]float64 {
	picked := make([][]float64, len(t.Values))
	for o, y := range t.Values {
		picked[o] = seq.Pick(y, rows)
	}
	return picked
}

// output returns the gain and the bias that turn the fit to a target into a model's output.
// That of two classes is the first's score less the second's.
func (t Targets) output(target int) (gain, bias float64) {
	if t.twoClasses {
		return 2, 2*t.Means[0] - 1
	}
	return 1, t.Means[target]
}

// Outputs returns a share of a model's outputs, from each target's coefficients on all the atoms.
func (t Targets) Outputs(coefficients [][]float64, share float64) []model.Output {
	atoms := make([]int32, len(coefficients[0]))
	for atom := range atoms {
		atoms[atom] = int32(atom)
	}
	outputs := make([]model.Output, len(coefficients))
	for o := range outputs {
		gain, bias := t.output(o)
		weights := floats.ScaleTo(make([]float64, len(atoms)), share*gain, coefficients[o])
		outputs[o] = model.Output{Bias: share * bias, Atoms: atoms, Weights: weights}
	}
	return outputs
}

// OutputsAt returns a model's outputs, from element i of the fit to each target.
func (t Targets) OutputsAt(fits [][]float64, i int) []float64 {
	outputs := make([]float64, len(fits))
	for o := range outputs {
		gain, bias := t.output(o)
		outputs[o] = gain*fits[o][i] + bias
	}
	return outputs
}

// Parts returns all of a model of these targets but its expansions and its calibration.
func (t Targets) Parts() model.Parts {
	p := t.problem
	parts := model.Parts{
		Task:     p.Task,
		Encoding: p.Encoding,
		PerClass: len(p.Labels) > 2,
		Labels:   p.Labels,
		Positive: p.Positive,
		Umask:    dataops.Umask(p.Data),
		Training: model.Training{Rows: p.Data.Len()},
	}
	if p.Task == model.Regress {
		parts.Target = t.Scaler
	}
	return parts
}
