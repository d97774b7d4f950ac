package tune

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
)

// A selection is the choice of a best cell from some of the rows: all of them, or
// those outside an outer fold.
type selection struct {
	index int // 0 for all the rows, and then the outer folds in order
	folds []*fold
	outer *fold // scores the selection's choice; nil for all the rows

	chains   []chain             // those that have been run
	outcomes map[point][]outcome // one for each fold
}

// An outcome is the result of one fit, as a work folder stores it. The zero value
// stands for a fit that has not been done.
type outcome struct {
	Score     *float64 `json:"score,omitempty"`
	Converged bool     `json:"converged"`
	Error     string   `json:"error,omitempty"`
	// Recalls has the recall of each class that was scored, if the metric is balanced accuracy.
	Recalls map[int]float64 `json:"recalls,omitempty"`
	// Parts has the score on each part of the validation rows.
	Parts []float64 `json:"parts,omitempty"`

	err error // Error in its parts, if the fit was done in this process
}

// failure returns the outcome of a fit that failed. Any front end may read its text
// from the work folder, so that keeps only the remedies which all of them spell alike.
func failure(err error) outcome {
	kernelParameters := func(c diag.Choice) string {
		if slices.Contains([]diag.Setting{diag.Rate, diag.Offset, diag.Degree, diag.Depth}, c.Setting) {
			return c.String()
		}
		return ""
	}
	return outcome{Error: diag.Spell(err, kernelParameters), err: err}
}

func (o outcome) pending() bool { return o.Score == nil && o.Error == "" }

// cause says why a fit has no score.
func (o outcome) cause() error {
	if o.err != nil {
		return o.err
	}
	return errors.New(o.Error)
}

// record keeps a chain's outcomes, which are by point and then by fold.
func (sel *selection) record(c chain, outcomes [][]outcome) {
	sel.chains = append(sel.chains, c)
	if sel.outcomes == nil {
		sel.outcomes = map[point][]outcome{}
	}
	for i, p := range c.Points {
		if sel.outcomes[p] == nil {
			sel.outcomes[p] = make([]outcome, len(sel.folds))
		}
		for j, f := range c.Folds {
			sel.outcomes[p][f] = outcomes[i][j]
		}
	}
}

// finished returns, in order, the points that every fold has been tried on.
func (sel *selection) finished() []point {
	points := slices.SortedFunc(maps.Keys(sel.outcomes), point.compare)
	unfinished := func(p point) bool { return slices.ContainsFunc(sel.outcomes[p], outcome.pending) }
	return slices.DeleteFunc(points, unfinished)
}

// choose returns a selection's best point, or the reason why it has none.
func (s *search) choose(sel *selection) (point, error) {
	if best, found := s.best(sel, s.grids...); found {
		return best, nil
	}
	first := sel.finished()[0]
	return point{}, diag.Errorf("every cell failed; the first: %w", s.cell(first, sel.outcomes[first]).Err)
}

// best returns the best point of the given grids. A tie goes to the least depth,
// then to the first base, and then to the point nearest the centre.
func (s *search) best(sel *selection, grids ...grid) (best point, found bool) {
	const tieTolerance = 1e-12 // equal counts of errors, in other folds, can round differently
	var bestLoss float64
	points := sel.finished()
	for _, g := range grids {
		for _, p := range points {
			if !g.has(p) {
				continue
			}
			c := s.cell(p, sel.outcomes[p])
			if c.Err != nil {
				continue
			}
			loss := s.metric.loss(c.Mean)
			better := loss < bestLoss
			if math.Abs(loss-bestLoss) <= tieTolerance*math.Abs(bestLoss) {
				better = g.has(best) && g.distanceFromCentre(p) < g.distanceFromCentre(best)
			}
			if better || !found {
				best, bestLoss = p, loss
				found = true
			}
		}
	}
	return best, found
}

// cell describes a point, given its outcome in each fold.
func (s *search) cell(p point, outcomes []outcome) Cell {
	settings := s.settingsAt(p)
	c := Cell{
		Base:  s.bases()[p.Base].Base(),
		Depth: p.Depth,
		Rate:  settings.Kernel.Rate(),
		Cost:  trialOf(settings).WithDefaults(settings.Task).Cost,
	}
	if settings.Epsilon != nil && s.problem.Y != nil {
		c.Epsilon = new(*settings.Epsilon)
	}
	if failed := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Score == nil }); failed >= 0 {
		c.Mean, c.Std = math.NaN(), math.NaN()
		c.Err = outcomes[failed].cause()
		return c
	}
	c.Converged = !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.Converged })
	c.Scores = foldScores(outcomes)
	c.Mean, c.Std = meanAndStd(c.Scores)
	return c
}

// foldScores returns the score of each outcome, of which none has failed. In a balanced
// accuracy, a class that a fold lacks has its mean recall in the other folds. Otherwise
// a model that never predicts a rare class would be perfect in the folds without it.
func foldScores(outcomes []outcome) []float64 {
	recalls := map[int][]float64{}
	for _, o := range outcomes {
		for class, recall := range o.Recalls {
			recalls[class] = append(recalls[class], recall)
		}
	}
	scores := make([]float64, len(outcomes))
	for f, o := range outcomes {
		if len(o.Recalls) == len(recalls) {
			scores[f] = *o.Score
			continue
		}
		for _, class := range slices.Sorted(maps.Keys(recalls)) {
			recall, present := o.Recalls[class]
			if !present {
				recall, _ = meanAndStd(recalls[class])
			}
			scores[f] += recall
		}
		scores[f] /= float64(len(recalls))
	}
	return scores
}
