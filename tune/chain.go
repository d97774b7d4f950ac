package tune

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/model"
)

// A chain is a run of fits, each of which starts from an earlier one. It is the
// unit of work: what a thread takes, a shard gets and the work folder keeps. As
// the data and the settings alone decide the chains, none of those changes a score.
type chain struct {
	Study  int     `json:"study"`
	Folds  []int   `json:"folds"`  // which have the same features
	Points []point `json:"points"` // of one depth, in order
}

func (c chain) fits() int { return len(c.Folds) * len(c.Points) }

// chainPoints is the number of points after which a chain takes no more kernels.
// Longer chains would save few cold starts, and leave threads and shards idle.
const chainPoints = 4

// cut makes chains of the points. Folds with the same features stay together, to
// share their kernel values.
func (t *study) cut(points []point) (chains []chain) {
	var views [][]int
	var shared []int
	for i, f := range t.folds {
		if f.encoding == nil {
			shared = append(shared, i)
		} else {
			views = append(views, []int{i})
		}
	}
	if shared != nil {
		views = append(views, shared)
	}
	slices.SortFunc(points, point.compare)
	for points = slices.Compact(points); len(points) > 0; {
		n := 1
		for n < len(points) && points[n].Depth == points[0].Depth && (n < chainPoints || points[n].sameKernel(points[n-1])) {
			n++
		}
		for _, folds := range views {
			chains = append(chains, chain{t.index, folds, points[:n:n]})
		}
		points = points[n:]
	}
	return chains
}

// A walk is a chain being run.
type walk struct {
	*search
	view   *view
	budget fit.Budget
	folds  []*fold
	// heads has, for each fold, the solution at the least cost of the last line.
	heads []*fit.Solution
	// visit, if it is not nil, gets the held-out predictions of each fit.
	visit func(p point, f *fold, predictions []model.Prediction)
}

// run returns the outcome of each point in each fold. If ctx ends, some are not known.
func (w *walk) run(ctx context.Context, points []point) [][]outcome {
	w.heads = make([]*fit.Solution, len(w.folds))
	outcomes := make([][]outcome, len(points))
	for i := range outcomes {
		outcomes[i] = make([]outcome, len(w.folds))
	}
	for from, to := 0, 0; from < len(points) && ctx.Err() == nil; from = to {
		for to < len(points) && points[to].sameKernel(points[from]) {
			to++
		}
		w.runKernel(ctx, points[from:to], outcomes[from:to])
	}
	return outcomes
}

func (w *walk) runKernel(ctx context.Context, points []point, outcomes [][]outcome) {
	budget := w.budget
	budget.Once = len(points)*len(w.folds) == 1
	session, failure := w.view.open(w.settingsAt(points[0]).Kernel, budget)
	if failure == nil {
		defer session.Close()
	}
	for j, f := range w.folds {
		var last *fit.Solution
		for i, p := range points {
			head := i == 0 || p.Log2[epsilonAxis] != points[i-1].Log2[epsilonAxis]
			if head {
				if last = w.heads[j]; last == nil && j > 0 {
					last = w.heads[j-1]
				}
			}
			o, err := outcome{}, failure
			if err == nil {
				last, o, err = w.fit(ctx, session, p, f, last)
			}
			if ctx.Err() != nil {
				return
			}
			if err != nil {
				o.Error = err.Error()
			}
			if outcomes[i][j] = o; head {
				w.heads[j] = last
			}
			w.meter.advance()
		}
	}
}

// fit trains and scores one point in one fold. It returns a solution that is worth starting from, or nil.
func (w *walk) fit(ctx context.Context, session *fit.Session, p point, f *fold, from *fit.Solution) (*fit.Solution, outcome, error) {
	settings := w.settingsAt(p)
	solution, err := session.Solve(ctx, fit.Trial{Cost: settings.Cost, Epsilon: settings.Epsilon, Held: f.held, From: from})
	if err != nil {
		return nil, outcome{}, err
	}
	e, predictions, err := w.evaluate(ctx, session, solution, f)
	if err != nil {
		return nil, outcome{}, err
	}
	score, err := w.Metric.of(e)
	if err != nil {
		return nil, outcome{}, err
	}
	if w.visit != nil {
		w.visit(p, f, predictions)
	}
	o := outcome{Score: &score, Converged: solution.Status == smo.Converged}
	if !o.Converged {
		solution = nil
	}
	return solution, o, nil
}

// evaluate predicts a fold's rows, and scores that.
func (w *walk) evaluate(ctx context.Context, session *fit.Session, solution *fit.Solution, f *fold) (e *model.Evaluation, predictions []model.Prediction, err error) {
	var t truth
	if f.scored != nil {
		t = w.truth.pick(f.scored)
		predictions, err = session.Predict(ctx, solution, f.scored)
	} else {
		t = w.validation.truth
		predictions, err = w.validation.predict(ctx, session, solution, w.budget.Threads)
	}
	if err == nil {
		e, err = t.evaluate(predictions)
	}
	return e, predictions, err
}
