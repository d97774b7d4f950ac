package quadrature

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

// A Report says how [Grow] or [Compress] went.
type Report struct {
	// Path holds Grow's root mean square error on its training rows after each
	// atom was chosen. The last is that of the finished model. For a classifier
	// the targets are 1 for a row's class and 0 for the others.
	Path []float64
	// Trials lists the sizes that were fitted, from the smallest.
	Trials []Trial
	// WorstCase bounds the difference of a compressed model's outputs from the
	// full model's at every row, near the data or not, by their MMD. It is true
	// and very loose. It is nil unless the kernel is unchanged and bounded.
	WorstCase *float64
	// Notes report the choices made, which a user should see. Warnings call for action.
	Notes diag.Notes
}

// A Trial is a model of one size.
type Trial struct {
	Model *model.Model
	Atoms int
	// Loss is on rows that the weights were not fitted to: the share of wrong
	// labels, or the root mean square error in the target's units. For Compress,
	// the full model's answers are the right ones.
	Loss float64
}

func publicTrials(trials []trial.Trial) (public []Trial) {
	for _, t := range trials {
		public = append(public, Trial(t))
	}
	return public
}
