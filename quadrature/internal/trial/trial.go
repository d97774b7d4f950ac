// Package trial holds what compressing and growing share: the model of each size
// that they fit, and the notes on it.
package trial

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
)

// A Trial is a model of one size, and its loss on rows that its weights were not fitted to.
type Trial struct {
	Model *model.Model
	Atoms int
	Loss  float64
}

// New returns the trial of a model.
func New(m *model.Model, loss float64) Trial { return Trial{Model: m, Atoms: Size(m), Loss: loss} }

// Sort puts trials in order, from the smallest.
func Sort(trials []Trial) {
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Atoms, b.Atoms) })
}

// Size returns the number of a model's atoms.
func Size(m *model.Model) int {
	parts := m.Parts()
	size := 0
	for _, e := range parts.Expansions() {
		atoms, _ := e.Atoms.Dims()
		size += atoms
	}
	return size
}

// CountAtoms returns "1 atom", "2 atoms" and so on.
func CountAtoms(n int) string {
	if n == 1 {
		return "1 atom"
	}
	return fmt.Sprintf("%d atoms", n)
}

// StoppedEarly is the note for a model with fewer atoms than were asked for.
func StoppedEarly(atoms int) diag.Note {
	return diag.Notef("stopped at %s, as more add nothing on these rows", CountAtoms(atoms))
}

// Hurried is the warning for a fit that met its deadline.
func Hurried() diag.Note {
	return diag.Warnf("the time limit cut the fit short; with more time it would be better")
}

// WithScores gives a classifier an expansion that has an output for each class. Two
// classes keep only the difference of theirs, and a single class needs none.
func WithScores(classifier model.Parts, e model.Expansion) model.Parts {
	classifier.PerClass = len(classifier.Labels) > 2
	if !classifier.PerClass {
		e.Outputs = pairs.Differences(e.Outputs)
	}
	classifier.Expansion = e
	return classifier
}

// Softmax returns the sigmoids that give the softmax of so many classes' scores, pair by pair.
func Softmax(classes int) *model.Calibration {
	return &model.Calibration{Sigmoids: slices.Repeat([]model.PairSigmoid{{A: -1}}, pairs.Count(classes))}
}
