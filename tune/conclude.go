package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// conclude runs the studies, and gathers all of the result but the model.
func (s *search) conclude(ctx context.Context, d *data.Dataset) (r Result, err error) {
	limit := s.SVM.TimeLimit
	if !s.NoRefit || s.Predictions {
		limit -= limit / 6
	}
	running, stop := s.limited(ctx, limit)
	defer stop()
	whole := s.studies[0]
	if err = s.explore(running, whole); err != nil && (!errors.Is(err, errTimeLimit) || len(whole.finished()) == 0) {
		return r, err
	}
	best, failure := s.choose(whole)
	if failure != nil {
		return r, failure
	}
	r = Result{Metric: s.Metric, Best: s.cell(best, whole.outcomes[best]), Settings: s.settingsAt(best)}
	r.Settings.Progress, r.Settings.TimeLimit = nil, 0
	for _, p := range whole.finished() {
		r.Cells = append(r.Cells, s.cell(p, whole.outcomes[p]))
	}
	for _, g := range s.grids {
		if p, found := s.best(whole, g); found {
			r.ByDepth = append(r.ByDepth, s.cell(p, whole.outcomes[p]))
		}
	}

	held := unpredicted(d)
	if err == nil && s.OuterFolds > 0 {
		if r.Outer, err = s.nest(running, held); err != nil && !errors.Is(err, errTimeLimit) {
			return r, err
		}
	}
	r.TimedOut = err != nil
	if s.Predictions && r.Outer == nil {
		if s.Validation != nil {
			held = unpredicted(s.Validation)
		}
		unlimited, stop := s.limited(ctx, 0)
		defer stop()
		if err := s.replay(unlimited, whole, best, held); err != nil {
			return r, err
		}
	}
	if s.Predictions {
		r.Predictions = held
	}
	r.Fits, r.Reused = s.countFits(), s.reused
	s.remark(r, best)
	return r, nil
}

func unpredicted(d *data.Dataset) []model.Prediction {
	return slices.Repeat([]model.Prediction{{Value: math.NaN()}}, d.Len())
}

// choose returns a study's best point, or the reason why it has none.
func (s *search) choose(t *study) (point, error) {
	best, found := s.best(t, s.grids...)
	if found {
		return best, nil
	}
	first := t.finished()[0]
	return best, fmt.Errorf("every cell failed; the first: %w", s.cell(first, t.outcomes[first]).Err)
}

// nest runs the study without each outer fold, and scores its choice on that fold.
func (s *search) nest(ctx context.Context, held []model.Prediction) (*Outer, error) {
	outer := new(Outer)
	var scores []float64
	for _, t := range s.studies[1:] {
		if err := s.explore(ctx, t); err != nil {
			return nil, err
		}
		best, err := s.choose(t)
		if err != nil {
			return nil, fmt.Errorf("outer fold %d: %w", t.index, err)
		}
		outcomes, err := s.predict(ctx, []*fold{t.outer}, []point{best}, held)
		if err != nil {
			return nil, err
		}
		c := s.cell(best, outcomes)
		if c.Err != nil {
			return nil, fmt.Errorf("outer fold %d: %w", t.index, c.Err)
		}
		outer.Cells, scores = append(outer.Cells, c), append(scores, c.Mean)
	}
	outer.Mean, outer.Std = meanAndStd(scores)
	return outer, nil
}

// replay runs p's chains again as far as p, for the very predictions that gave its scores.
func (s *search) replay(ctx context.Context, t *study, p point, held []model.Prediction) error {
	for _, c := range t.chains {
		if at := slices.Index(c.Points, p); at >= 0 {
			if _, err := s.predict(ctx, seq.Pick(t.folds, c.Folds), c.Points[:at+1], held); err != nil {
				return err
			}
		}
	}
	return nil
}

// predict runs a chain, and keeps the predictions and outcomes of its last point.
func (s *search) predict(ctx context.Context, folds []*fold, points []point, held []model.Prediction) ([]outcome, error) {
	last := len(points) - 1
	w := walk{search: s, view: s.viewOf(folds[0].encoding), folds: folds}
	_, w.budget = s.share(1, nil)
	w.visit = func(p point, f *fold, predictions []model.Prediction) {
		if p != points[last] {
			return
		}
		for i, prediction := range predictions {
			if f.scored == nil {
				held[s.validation.origin(i)] = prediction
			} else {
				held[s.problem.Origin(f.scored[i])] = prediction
			}
		}
	}
	return w.run(ctx, points)[last], context.Cause(ctx)
}

func (s *search) countFits() (fits int) {
	for _, t := range s.studies {
		fits += len(t.finished()) * len(t.folds)
	}
	return fits
}

// remark notes what a user should know before relying on the best cell.
func (s *search) remark(r Result, best point) {
	if r.TimedOut {
		s.warn("the time limit ended the search early, with %d cells scored; with --work, a later run goes on from there", len(r.Cells))
	}
	if r.TimedOut && s.OuterFolds > 0 {
		s.warn("the outer folds were not finished, so there is no honest score, and any held-out predictions are the best cell's, which are optimistic")
	}
	failed := slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return c.Err == nil })
	if len(failed) > 0 {
		c := failed[0]
		s.warn("%d of %d cells failed; the first, at depth %d, rate %.4g and cost %.4g: %v", len(failed), len(r.Cells), c.Depth, c.Rate, c.Cost, c.Err)
	}
	if stalled := slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return c.Err != nil || c.Converged }); len(stalled) > 0 {
		s.warn("%d of %d cells did not converge, so their scores are rough", len(stalled), len(r.Cells))
	}
	for i, a := range s.grid(best.Depth).axes {
		low, high := a.values[0], a.values[len(a.values)-1]
		if a.open {
			low, high = a.low, a.high
		}
		if x := best.Log2[i]; low < high && (x == low || x == high) && !r.TimedOut {
			s.note("the best cell lies on an edge, at log2 %s %v; a range past it (--log2-%[1]s) may find a better one", axisNames[i], x)
		}
	}

	if len(r.ByDepth) < 2 || len(r.Best.Scores) < 2 {
		return
	}
	shallowest := r.ByDepth[0]
	if gain := math.Abs(shallowest.Mean - r.Best.Mean); gain <= r.Best.Std {
		s.note("depth made no difference beyond the spread between folds: depth %d is within %.2g of the best, and the spread is %.2g", shallowest.Depth, gain, r.Best.Std)
	}
}
