// Package model holds a trained model: it predicts, scores, saves and loads.
//
// A [Model] takes raw rows, and applies its own encoding and scaling. Use
// [Model.Predict] for a dataset, and a [Predictor] for one row at a time.
package model

import (
	"sync"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/predict"
)

// A Model is immutable, and safe for concurrent use.
type Model struct {
	parts Parts // as they were given
	// listed returns the expansions with their Outputs.
	listed  func() []Expansion
	storage storage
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
	if c := parts.Certificate; c != nil && c.TrainingRows {
		parts.Certificate, parts.Estimate = nil, c.WithoutBounds()
	}
	expansions := parts.Expansions()
	terms := func() []predict.Term {
		var terms []predict.Term
		for _, e := range expansions {
			smallest, _ := e.folded()
			terms = append(terms, smallest.term(parts.Training.outputTolerance()))
		}
		return terms
	}
	machine := predict.NewMachine(isa, terms, sizeOf(expansions), parts.rule())
	listed := sync.OnceValue(func() []Expansion {
		all := make([]Expansion, len(expansions))
		for i, e := range expansions {
			all[i] = e.unpacked()
		}
		return all
	})
	return &Model{parts: parts, listed: listed, machineHolder: predict.Hold(machine)}, nil
}

// Parts returns what the model is made of. Its slices must not be changed.
func (m *Model) Parts() Parts { return m.parts.withExpansions(m.listed()) }

// Outline is Parts without the expansions' outputs, which for a thousand classes take 40 MB to list.
func (m *Model) Outline() Parts {
	expansions := m.parts.Expansions()
	for i := range expansions {
		expansions[i].Outputs = nil
		expansions[i].Packed = nil
	}
	return m.parts.withExpansions(expansions)
}

// withRule returns a copy of m that shares its expansion, with a change to its rule.
func (m *Model) withRule(change func(*predict.Rule)) *Model {
	machine := predict.Of(m)
	rule := machine.Rule()
	change(&rule)
	changed := *m
	changed.machineHolder = predict.Hold(machine.WithRule(rule))
	return &changed
}

// WithPositive returns m with another of its labels as the positive class.
func (m *Model) WithPositive(label string) (*Model, error) {
	if m.parts.Task != Classify {
		return nil, diag.Errorf("only a classifier has a positive class")
	}
	class := dataops.IndexLabel(m.parts.Labels, label)
	if class < 0 {
		return nil, diag.Errorf("the positive class %q is not among the model's labels, %q", label, m.parts.Labels)
	}
	positive := m.parts.Labels[class]
	changed := m.withRule(func(r *predict.Rule) { r.Positive = positive })
	changed.parts.Positive = positive
	return changed, nil
}
