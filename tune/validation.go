package tune

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/score"
	"github.com/kernwright/kernwright/model"
)

// A validation holds the validation rows that count, and their targets.
type validation struct {
	rows    *data.Dataset
	origin  func(row int) int // a row's index among those that the user gave
	targets score.Targets
	digest  string
}

// prepareValidation fails early on validation rows that no cell could score.
func (s *search) prepareValidation() error {
	if s.settings.Validation == nil {
		return nil
	}
	target, err := dataops.FindTarget(s.problem.Encoding, s.settings.Validation)
	if err != nil {
		return err
	}
	v := &validation{
		rows:   dataops.TargetRows(target),
		origin: func(row int) int { return dataops.Origin(target, row) },
	}
	x, mismatches, err := s.problem.Encoding.Apply(v.rows)
	if err != nil {
		return err
	}
	s.notes.Add(target.Notes()...)
	s.notes.Add(mismatches...)

	if s.problem.Task == model.Regress {
		v.targets.Y, err = target.Numbers()
	} else {
		v.targets, err = withClasses(s.targets, target)
	}
	if err != nil {
		return err
	}
	if unseen := v.targets.Unseen; unseen != nil {
		s.notes.Add(diag.Warnf("training never saw %d of the labels, such as %q; their rows count as wrong",
			len(unseen), unseen[0]).At(diag.Place{File: v.rows.Name()}))
	}
	v.digest = digestRows(x, v.targets, nil)
	s.validation = v
	return nil
}

// predict predicts the rows from the session's shared distances, or else with the solution's model.
func (v *validation) predict(
	ctx context.Context, session *fit.Session, solution *fit.Solution, threads int,
) ([]model.Prediction, error) {
	predictions, err := session.PredictValidation(ctx, solution)
	if predictions != nil || err != nil {
		return predictions, err
	}
	m, err := solution.Model()
	if err != nil {
		return nil, err
	}
	predictions, _, err = m.Predict(ctx, v.rows, model.PredictOptions{Threads: threads, Decisions: true})
	return predictions, err
}
