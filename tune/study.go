package tune

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/svm"
)

// A study is a search on some of the rows: all, or those outside an outer fold.
type study struct {
	index int
	folds []*fold
	outer *fold // scores the study's choice; nil for the study of all rows

	chains   []chain             // those that have been run
	outcomes map[point][]outcome // a fold each; the zero value is one that is not known yet
}

// An outcome is the result of one fit.
type outcome struct {
	Score     *float64 `json:"score,omitempty"`
	Converged bool     `json:"converged"`
	Error     string   `json:"error,omitempty"`
}

func (o outcome) known() bool { return o.Score != nil || o.Error != "" }

func (t *study) record(c chain, outcomes [][]outcome) {
	if t.chains = append(t.chains, c); t.outcomes == nil {
		t.outcomes = map[point][]outcome{}
	}
	for i, p := range c.Points {
		if t.outcomes[p] == nil {
			t.outcomes[p] = make([]outcome, len(t.folds))
		}
		for j, f := range c.Folds {
			t.outcomes[p][f] = outcomes[i][j]
		}
	}
}

// finished returns, in order, the points that every fold has been tried on.
func (t *study) finished() []point {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(t.outcomes), point.compare), func(p point) bool {
		return slices.ContainsFunc(t.outcomes[p], func(o outcome) bool { return !o.known() })
	})
}

func (s *search) firstPoints() (points []point) {
	for _, g := range s.grids {
		points = append(points, g.first()...)
	}
	return points
}

// explore runs a study in rounds. On open axes each depth's best cell gets its
// neighbours, at a coarse step and then at a fine one, until it has them all.
// A round depends only on the scores before it, so a resumed search repeats it.
func (s *search) explore(ctx context.Context, t *study) error {
	for points := s.firstPoints(); len(points) > 0; {
		if err := s.runAll(ctx, t, t.cut(points)); err != nil {
			return err
		}
		points = nil
		for _, g := range s.grids {
			best, found := s.best(t, g)
			for step, before := 2.0, len(points); found && step >= 1 && len(points) == before; step /= 2 {
				points = append(points, slices.DeleteFunc(g.around(best, step), func(p point) bool { return t.outcomes[p] != nil })...)
			}
		}
	}
	return nil
}

// best returns the best point of the given grids. The least depth wins a tie.
func (s *search) best(t *study, grids ...grid) (best point, found bool) {
	var least, remoteness float64
	points := t.finished()
	for _, g := range grids {
		for _, p := range points {
			if p.Depth != g.kernel.Depth() {
				continue
			}
			c := s.cell(p, t.outcomes[p])
			loss := s.Metric.loss(c.Mean)
			// Equal counts of errors, in other folds, can round differently.
			tied := math.Abs(loss-least) <= 1e-12*math.Abs(least)
			if c.Err == nil && (!found || !tied && loss < least || tied && p.Depth == best.Depth && g.remoteness(p) < remoteness) {
				best, found, least, remoteness = p, true, loss, g.remoteness(p)
			}
		}
	}
	return best, found
}

// settingsAt returns the settings that train p's model.
func (s *search) settingsAt(p point) svm.Settings {
	g, settings := s.grid(p.Depth), s.SVM
	settings.Task, settings.Kernel = s.problem.Task, g.kernel
	if !g.axes[rateAxis].fixed {
		settings.Kernel, _ = g.kernel.WithRate(power(p.Log2[rateAxis])) // it is positive and finite
	}
	if !g.axes[costAxis].fixed {
		settings.Cost = power(p.Log2[costAxis])
	}
	if !g.axes[epsilonAxis].fixed {
		settings.Epsilon = new(power(p.Log2[epsilonAxis]))
	}
	return settings
}

func power(log2 float64) float64 { return math.Exp2(min(max(log2, -1074), 1023)) }

func (s *search) cell(p point, outcomes []outcome) Cell {
	settings := s.settingsAt(p)
	c := Cell{Depth: p.Depth, Rate: settings.Kernel.Rate(), Cost: cmp.Or(settings.Cost, 1), Converged: true}
	if settings.Epsilon != nil && s.problem.Y != nil {
		c.Epsilon = new(*settings.Epsilon)
	}
	for _, o := range outcomes {
		if o.Score == nil {
			c.Mean, c.Std, c.Scores, c.Converged, c.Err = math.NaN(), math.NaN(), nil, false, errors.New(o.Error)
			return c
		}
		c.Scores, c.Converged = append(c.Scores, *o.Score), c.Converged && o.Converged
	}
	c.Mean, c.Std = meanAndStd(c.Scores)
	return c
}
