package tune

import (
	"context"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// A validation is the validation rows that count, and their target.
type validation struct {
	rows   *data.Dataset
	origin func(row int) int
	truth  truth
	digest string
}

// readValidation fails early on validation rows that no cell could score.
func (s *search) readValidation() error {
	if s.Validation == nil {
		return nil
	}
	target, err := s.problem.Encoding.Target(s.Validation)
	if err != nil {
		return err
	}
	v := &validation{rows: target.Dataset(), origin: target.Origin, truth: truth{labels: s.truth.labels, positive: s.truth.positive}}
	x, notes, err := s.problem.Encoding.Apply(v.rows)
	if err != nil {
		return err
	}
	if s.notes = slices.Concat(s.notes, target.Notes(), notes); s.problem.Task == model.Regress {
		v.truth.y, err = target.Numbers()
	} else {
		err = v.truth.match(target)
	}
	if err != nil {
		return err
	}
	if unseen := v.truth.unseen; unseen != nil {
		s.warn("%s: training never saw %d of the labels, such as %q; their rows count as wrong", v.rows.Name(), len(unseen), unseen[0])
	}
	s.validation, v.digest = v, digestRows(x, v.truth, nil)
	return nil
}

// match numbers the target's classes as t's labels are.
func (t *truth) match(target *data.Target) error {
	found, class, err := target.Classes()
	if err != nil {
		return err
	}
	number := make([]int, len(found))
	for i, label := range found {
		if number[i] = data.IndexLabel(t.labels, label); number[i] < 0 {
			number[i], t.unseen = len(t.labels)+len(t.unseen), append(t.unseen, label)
		}
	}
	if t.class = seq.Pick(number, class); len(t.unseen) == len(found) {
		return fmt.Errorf("%s: no label in %q is one that a model can give: this one is %q, and those are such as %q", target.Dataset().Place(0), target.Name(), found[0], t.labels[0])
	}
	return nil
}

func (v *validation) predict(ctx context.Context, session *fit.Session, solution *fit.Solution, threads int) ([]model.Prediction, error) {
	predictions, err := session.PredictGuests(ctx, solution)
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
