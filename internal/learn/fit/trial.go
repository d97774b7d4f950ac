package fit

import (
	"cmp"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/model"
)

const (
	defaultCost      = 1
	defaultTolerance = 1e-3
	defaultNoveltyNu = 0.05
)

// DefaultEpsilon is the half-width of the tube around a scaled target.
const DefaultEpsilon = 0.1

// A Trial asks a session for one machine. Package svm documents and checks its numbers.
type Trial struct {
	Cost      float64
	Epsilon   *float64 // in the target's own units
	Nu        float64
	Tolerance float64
	// MaxSteps, if it is not zero, stalls each dual after so many steps.
	MaxSteps int

	// Held marks rows to leave out. The target's scaler and the balanced weights
	// come from the others, as if the held rows were not there.
	Held []bool
	// From is where to start: any solution on the same rows and labels. It
	// changes the time taken, and not the rule for convergence.
	From *Solution

	Progress *progress.Meter
}

// WithDefaults returns t with the task's defaults in place of its zero numbers.
// Epsilon stays nil, as its default depends on the rows.
func (t Trial) WithDefaults(task model.Task) Trial {
	t.Cost = cmp.Or(t.Cost, defaultCost)
	t.Tolerance = cmp.Or(t.Tolerance, defaultTolerance)
	if task == model.Novelty {
		t.Nu = cmp.Or(t.Nu, defaultNoveltyNu)
	}
	return t
}

// HasCost reports whether the trial's formulation has a cost. Only nu-SVR has one beside nu.
func (t Trial) HasCost(task model.Task) bool {
	return task == model.Regress || task == model.Classify && t.Nu == 0
}

// HasEpsilon reports whether the trial's formulation is epsilon-SVR.
func (t Trial) HasEpsilon(task model.Task) bool { return task == model.Regress && t.Nu == 0 }

// Unused warns of each number that is set, and that the formulation does not use.
func (t Trial) Unused(task model.Task) diag.Notes {
	var notes diag.Notes
	switch {
	case t.Epsilon == nil || t.HasEpsilon(task):
	case task == model.Classify:
		notes.Add(diag.Warnf("epsilon has no effect on a classifier"))
	default:
		notes.Add(diag.Warnf("epsilon has no effect, as nu takes its place"))
	}
	if t.Cost != 0 && !t.HasCost(task) {
		notes.Add(diag.Warnf("the cost has no effect, as nu takes its place"))
	}
	return notes
}
