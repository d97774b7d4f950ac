// Package svm trains exact support vector machines: C-SVC and nu-SVC, one
// class against one; epsilon-SVR and nu-SVR; and the one-class SVM, for novelty
// detection. Each takes any kernel of package kernel, and can be calibrated.
package svm

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/model"
)

// A Status is the reason for which training stopped.
type Status int

const (
	// Converged means that the KKT gap over all rows is below the tolerance.
	Converged Status = iota
	// Stalled means that rounding, or the limit on steps, came first.
	Stalled
	// TimedOut means that the time limit came first.
	TimedOut
)

// String returns converged, stalled or timed out.
func (s Status) String() string { return enum.Names[Status]{"converged", "stalled", "timed out"}.Of(s) }

// A Result says how training went. For a regression, Objective and KKTGap
// refer to the scaled target.
type Result struct {
	Status Status
	// Objective is the dual as LIBSVM prints it, summed over the class pairs.
	Objective float64
	// KKTGap is the largest over the class pairs.
	KKTGap float64
	// Steps counts the pairs of variables moved.
	Steps int
	// ISA names the instruction set used: avx512, avx2, neon or go.
	ISA string
	// Notes report the choices that training made, which a user should see.
	// Those that call for action start with "warning: ".
	Notes diag.Notes
}

// Train fits a model to d. A model that has not converged is still returned,
// with the reason in the result. If ctx ends first, there is no model.
func Train(ctx context.Context, d *data.Dataset, settings Settings) (*model.Model, Result, error) {
	if err := settings.Check(); err != nil {
		return nil, Result{}, err
	}
	problem, err := fit.Pose(d, fit.Settings(settings), fit.Given{})
	if err != nil {
		return nil, Result{}, err
	}
	m, s, err := problem.Train(ctx)
	if err != nil {
		return nil, Result{}, err
	}
	status := [...]Status{smo.Converged: Converged, smo.Stalled: Stalled, smo.Stopped: TimedOut}[s.Status]
	return m, Result{status, s.Objective, s.Gap, s.Steps, s.ISA, s.Notes}, nil
}
