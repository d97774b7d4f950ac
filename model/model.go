// Package model holds a trained model: it predicts, scores, saves and loads.
//
// A [Model] takes raw rows, and applies its own encoding and scaling. Use
// [Model.Predict] for a dataset, and a [Predictor] for one row at a time.
package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/predict"
)

// A Task is the kind of thing that a model predicts.
type Task int

const (
	// AutoTask leaves the task for training to choose. No model has it.
	AutoTask Task = iota
	// Classify predicts a label.
	Classify
	// Regress predicts a number.
	Regress
	// Novelty tells rows like the training rows from others.
	Novelty
)

var taskNames = enum.Names[Task]{AutoTask: "auto", Classify: "classify", Regress: "regress", Novelty: "novelty"}

// String returns auto, classify, regress or novelty.
func (t Task) String() string { return taskNames.Of(t) }

// MarshalText implements [encoding.TextMarshaler].
func (t Task) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Task) UnmarshalText(text []byte) error { return taskNames.Read(t, text, "task") }

// Parts are what a model is made of.
type Parts struct {
	Task     Task           `json:"task"`
	Encoding *data.Encoding `json:"encoding"`

	// Expansion has one output for a regressor. For a classifier it has one for
	// each pair of labels, in the order (0,1), (0,2), ..., (1,2), ... An output
	// above 0 votes for its pair's first label, and a tie goes to the earliest.
	// A novelty detector has one, which is above 0 for a row like the training rows.
	Expansion Expansion `json:"expansion"`
	// PerClass gives a classifier of three or more labels one output for each
	// label instead. The largest wins, and a pair's decision value is the
	// difference of its two outputs.
	PerClass bool `json:"per_class,omitempty"`

	Labels []string `json:"labels,omitempty"`
	// Positive is the label that scores treat as positive. With more than two
	// labels it may be empty.
	Positive string `json:"positive,omitempty"`

	// Target maps a regressor's target to its output.
	Target data.Scaler `json:"target_scaler,omitzero"`

	// Calibration is nil for a model that gives no probabilities.
	Calibration *Calibration `json:"calibration,omitempty"`

	Training Training `json:"training"`
	// Certificate is nil unless the model was compressed and certified.
	Certificate *Certificate `json:"certificate,omitempty"`
}

// Training records how a model was made. For a regressor, Tolerance, KKTGap and
// Objective refer to the scaled target.
type Training struct {
	// Method is empty for an SVM that was trained here. Otherwise it is
	// "import", "compress", or the method by which the model was grown, and the
	// fields below may be zero.
	Method string `json:"method,omitempty"`

	Rows int     `json:"rows"`
	Cost float64 `json:"cost"`
	// Nu is above 0 for nu-SVC, nu-SVR and a novelty detector.
	Nu float64 `json:"nu,omitempty"`
	// ClassWeights multiply the cost of each label's rows. Nil means 1.
	ClassWeights []float64 `json:"class_weights,omitempty"`
	// Epsilon is in the target's own units.
	Epsilon   float64 `json:"epsilon,omitempty"`
	Tolerance float64 `json:"tolerance"`

	// Converged says that KKTGap, the largest over the outputs, is below Tolerance.
	Converged bool    `json:"converged"`
	KKTGap    float64 `json:"kkt_gap"`
	// Objective is the dual as LIBSVM prints it, summed over the outputs.
	Objective float64 `json:"objective"`

	// AtomsBefore is the size of the model that this one was compressed from.
	AtomsBefore int `json:"atoms_before,omitempty"`

	// AtomRows gives the training row, from 0, that each atom is.
	AtomRows []int `json:"-"`
}

// A Model is immutable, and safe for concurrent use.
type Model struct {
	parts Parts
	machineHolder
}

// machineHolder lets the module's learners predict rows that they have encoded, with [predict.Of].
type machineHolder = predict.Holder

// New checks the parts and returns their model. It keeps their slices, which
// must not change afterwards.
func New(parts Parts) (*Model, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	if err := parts.check(); err != nil {
		return nil, err
	}
	e := parts.Expansion
	expansion := func() gram.Expansion { return e.toGram(parts.Training.Tolerance) }
	machine := predict.NewMachine(isa, expansion, len(e.Outputs), parts.rule())
	return &Model{parts: parts, machineHolder: predict.Hold(machine)}, nil
}

func (p *Parts) check() error {
	outputs := 1
	switch p.Task {
	case Classify:
		k := len(p.Labels)
		outputs = k * (k - 1) / 2
		if p.PerClass {
			outputs = k
		}
		if k == 0 || len(slices.Compact(slices.Sorted(slices.Values(p.Labels)))) < k {
			return errors.New("a classifier needs labels, all different")
		}
		if (k == 2 || p.Positive != "") && !slices.Contains(p.Labels, p.Positive) {
			return fmt.Errorf("the positive class %q is not one of the labels", p.Positive)
		}
	case Regress:
		if !number.Finite(p.Target.Center) || !number.Finite(p.Target.Spread) || p.Target.Spread <= 0 {
			return errors.New("a regressor needs a finite scaler for its target, with a positive spread")
		}
	case Novelty:
	default:
		return errors.New("a model's task is classify, regress or novelty")
	}
	if p.PerClass && (p.Task != Classify || len(p.Labels) < 3) {
		return errors.New("only a classifier of three or more labels can have an output for each")
	}
	if p.Calibration != nil {
		if err := p.Calibration.check(p.Task, len(p.Labels)); err != nil {
			return err
		}
	}
	if p.Encoding == nil || p.Encoding.Features() == 0 {
		return errors.New("the model has no encoding")
	}
	if err := p.Expansion.check(outputs, p.Encoding.Features()); err != nil {
		return err
	}
	if atoms, _ := p.Expansion.Atoms.Dims(); len(p.Training.AtomRows) != 0 && len(p.Training.AtomRows) != atoms {
		return fmt.Errorf("%d training rows are given for %d atoms", len(p.Training.AtomRows), atoms)
	}
	return nil
}

// Parts returns what the model is made of. Its slices must not be changed.
func (m *Model) Parts() Parts { return m.parts }

// rule returns how outputs become predictions, without probabilities.
func (p *Parts) rule() predict.Rule {
	switch p.Task {
	case Regress:
		return predict.Rule{Target: p.Target}
	case Novelty:
		return predict.Rule{Labels: predict.NoveltyLabels()}
	default:
		return predict.Rule{Labels: p.Labels, Positive: p.Positive, PerClass: p.PerClass}
	}
}

// withRule returns a copy of m that shares its expansion, with a change to its rule.
func (m *Model) withRule(change func(*predict.Rule)) *Model {
	machine := predict.Of(m)
	rule := machine.Rule()
	change(&rule)
	return &Model{parts: m.parts, machineHolder: predict.Hold(machine.WithRule(rule))}
}

// WithPositive returns m with another of its labels as the positive class.
func (m *Model) WithPositive(label string) (*Model, error) {
	if m.parts.Task != Classify {
		return nil, errors.New("only a classifier has a positive class")
	}
	class := dataops.IndexLabel(m.parts.Labels, label)
	if class < 0 {
		return nil, fmt.Errorf("the positive class %q is not among the model's labels, %q", label, m.parts.Labels)
	}
	positive := m.parts.Labels[class]
	changed := m.withRule(func(r *predict.Rule) { r.Positive = positive })
	changed.parts.Positive = positive
	return changed, nil
}
