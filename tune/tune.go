// Package tune searches for the depth, rate, cost and epsilon of a support vector
// machine, by cross-validation or on validation rows.
//
// A search is one job, whose fits share distances and kernel values and start
// from their neighbours' solutions. Each still converges by the rule of
// [svm.Train]. On one instruction set, the scores do not depend on threads,
// memory, shards or interruptions.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// A Cell is one choice of settings, with its scores.
type Cell struct {
	Depth      int
	Rate, Cost float64
	// Epsilon is nil if there is none, or if it is training's default.
	Epsilon *float64

	// Scores has one for each fold. Std divides by their number.
	Scores    []float64
	Mean, Std float64
	// Converged says that every fit did.
	Converged bool
	// Err says why the cell failed. It then has no scores, and Mean and Std are NaN.
	Err error
}

// A Result says what a search found.
type Result struct {
	Metric Metric
	// Cells are in order of depth, rate, epsilon and cost.
	Cells []Cell
	// Best has an optimistic score, since that score is what chose it.
	Best Cell
	// ByDepth has the best cell of each depth.
	ByDepth []Cell
	// Settings train the best cell.
	Settings svm.Settings
	// Outer is nil without outer folds.
	Outer *Outer

	// Predictions has, for each row of the data or of the validation rows, the
	// best cell's prediction when the row was held out. With outer folds it has
	// theirs. A row that was left out has no label, and the value NaN.
	Predictions []model.Prediction

	// Fits counts the search's fits, of which Reused were in the work folder.
	Fits, Reused int
	// TimedOut says that the time limit ended the search, so that cells are missing.
	TimedOut bool
	// Training is that of the model, and RefitTime what it took.
	Training  svm.Result
	RefitTime time.Duration
	// Notes report choices and findings, which a user should see. Those that call
	// for action start with "warning: ".
	Notes diag.Notes
}

// Outer is an honest score of the whole search, from rows that had no part in its choices.
type Outer struct {
	Mean, Std float64
	// Cells has each outer fold's choice, with its one score on that fold.
	Cells []Cell
}

// Search scores the cells, and refits the best to all rows. A cell that fails is
// reported in the result, and does not end the search. Under a time limit, the
// search stops in time to refit the best cell so far.
func Search(ctx context.Context, d *data.Dataset, settings Settings) (*model.Model, Result, error) {
	s, err := begin(ctx, d, settings, false)
	if err != nil {
		return nil, Result{}, err
	}
	r, err := s.conclude(ctx, d)
	if s.own.close(); err != nil {
		return nil, Result{}, err
	}
	var m *model.Model
	if !s.NoRefit {
		if m, err = s.refit(ctx, d, &r); err != nil {
			return nil, Result{}, err
		}
	}
	if r.Notes = s.notes; s.SVM.Progress != nil {
		s.SVM.Progress(1)
	}
	return m, r, nil
}

// A search is what its studies have in common.
type search struct {
	Settings
	start      time.Time
	problem    *fit.Problem
	truth      truth
	own        *view       // of the encoding that all rows settled
	validation *validation // nil with folds
	studies    []*study
	grids      []grid
	work       *folder

	pool   *par.Pool
	meter  meter
	reused int
	notes  diag.Notes
}

func (s *search) note(format string, args ...any) {
	s.notes.Add(diag.Notef(format, args...))
}

// begin settles everything that comes before the first fit.
func begin(ctx context.Context, d *data.Dataset, settings Settings, sharded bool) (*search, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	if sharded && settings.Work == "" {
		return nil, errors.New("shards need a work folder to leave their results in; name one with --work")
	}
	// This would fail every cell, and a work folder would remember that.
	if _, err := simd.Current(); err != nil {
		return nil, err
	}
	s := &search{Settings: settings, start: time.Now(), pool: par.New(min(settings.SVM.Threads, 1024))}
	p, err := fit.Pose(d, fit.Settings(settings.SVM), fit.Given{})
	if err != nil {
		return nil, err
	}
	s.problem, s.notes = p, slices.Clone(p.Notes)
	if s.truth, err = truthOf(p, s.Validation != nil); err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		s.readValidation, s.chooseMetric,
		func() error { return s.deal(ctx, d) },
		func() error { return s.lay(adapting) },
		func() error { return s.openWork(ctx, sharded) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	s.own, s.meter.report, s.meter.expected = s.newView(p), s.SVM.Progress, s.expectedFits()
	return s, nil
}

func (s *search) openWork(ctx context.Context, sharded bool) (err error) {
	if s.Work == "" {
		return nil
	}
	widened := sharded && slices.ContainsFunc(s.grids, grid.open)
	if s.work, err = openFolder(ctx, s.Work, manifest{workFormat, widened, s.describe()}); err != nil || !s.work.Wide {
		return err
	}
	s.note("searching one wide, fixed grid, as shards cannot adapt theirs")
	return s.lay(wide)
}

var errTimeLimit = fmt.Errorf("the time limit came before any cell was scored: %w", context.DeadlineExceeded)

// limited returns a context that ends with ctx, or after a time from the start
// unless that is zero. It shows no deadline, to which the solver would adapt its path.
func (s *search) limited(ctx context.Context, limit time.Duration) (context.Context, func()) {
	running, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	check := func() {
		if ctx.Err() != nil {
			cancel(ctx.Err())
		} else if limit > 0 && time.Since(s.start) >= limit {
			cancel(errTimeLimit)
		}
	}
	release, timer := context.AfterFunc(ctx, check), time.AfterFunc(limit-time.Since(s.start), check)
	check()
	return running, func() { release(); timer.Stop(); cancel(nil) }
}

func (s *search) refit(ctx context.Context, d *data.Dataset, r *Result) (m *model.Model, err error) {
	start, settings := time.Now(), r.Settings
	if s.SVM.TimeLimit > 0 {
		settings.TimeLimit = max(s.SVM.TimeLimit-time.Since(s.start), s.SVM.TimeLimit/10)
	}
	m, r.Training, err = svm.Train(ctx, d, settings)
	for _, note := range r.Training.Notes {
		s.notes.Add(note)
	}
	r.RefitTime = time.Since(start)
	return m, err
}

func (s *search) warn(format string, args ...any) {
	s.notes.Add(diag.Warnf(format, args...))
}
