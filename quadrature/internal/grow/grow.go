// Package grow fits a regressor or a classifier of few atoms straight to a dataset's
// target, by forward selection or by one of the paper's methods.
package grow

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/score"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/random"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

// Settings are those of quadrature.Settings that every method reads, in range and with their defaults.
type Settings struct {
	// Problem has the seed too.
	Problem problem.Settings
	// Method is the name that the model records.
	Method  string
	Feature model.Feature

	Atoms      int
	Candidates int
	Ridge      float64

	Threads  int
	Memory   int64
	Deadline time.Time // zero for none
	Progress *progress.Meter
}

// A Result is the model, with the fields of a quadrature.Report.
type Result struct {
	Model  *model.Model
	Path   []float64
	Trials []trial.Trial
	Notes  diag.Notes
}

// A grower holds what the methods share.
type grower struct {
	settings Settings
	problem  *problem.Problem
	kernel   kernel.Kernel // with its rate
	rng      *rand.Rand

	budget       *trial.Budget
	forwardShape distil.Shape

	// y holds so many targets for each row: the standardised number, or 1 for
	// the row's class and 0 for the others.
	y       []float64
	outputs int
	scaler  data.Scaler // of a regression's target

	trials []trial.Trial
	notes  diag.Notes
}

func newGrower(d *data.Dataset, s Settings) (*grower, error) {
	switch {
	case s.Problem.Task == model.Novelty:
		return nil, diag.Errorf("a grown model needs a target, which %v lacks", diag.Task.To("novelty")).
			Advise("train a model and compress it")
	case s.Problem.Kernel.Base() == kernel.Precomputed:
		return nil, diag.Errorf("atoms cannot be grown on a precomputed kernel").Advise("train a model and compress it")
	}
	p, err := problem.Prepare(d, s.Problem)
	if err != nil {
		return nil, err
	}
	k, err := p.Rated(s.Problem.Kernel)
	if err != nil {
		return nil, err
	}
	g := &grower{settings: s, problem: p, kernel: k, rng: random.New(s.Problem.Seed), notes: slices.Clone(p.Notes)}
	if err := g.reserveRows(); err != nil {
		return nil, err
	}
	if err := g.setTargets(); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *grower) setTargets() (err error) {
	p := g.problem
	g.outputs = max(len(p.Labels), 1)
	g.y = make([]float64, p.Data.Len()*g.outputs)
	if p.Task != model.Regress {
		for row, class := range p.Class {
			g.y[row*g.outputs+class] = 1
		}
		return nil
	}
	g.scaler, err = p.FitScaler(nil, data.AutoScale)
	if err != nil {
		return err
	}
	for row, y := range p.Y {
		g.y[row] = g.scaler.Apply(y)
	}
	return nil
}

// isLinear reports whether the user has asked for a linear model, which is meant to extrapolate.
func (g *grower) isLinear() bool {
	return g.settings.Feature == model.Section && g.kernel.Base() == kernel.Linear && g.kernel.Depth() == 0
}

// newModel returns the model of an expansion that has an output for each target.
func (g *grower) newModel(e model.Expansion, calibration *model.Calibration) (*model.Model, error) {
	if e.Feature != model.Section {
		e.Kernel = kernel.Kernel{}
	}
	p := g.problem
	parts := model.Parts{
		Task:        p.Task,
		Encoding:    p.Encoding,
		Expansion:   e,
		Labels:      p.Labels,
		Positive:    p.Positive,
		Target:      g.scaler,
		Calibration: calibration,
		Training:    model.Training{Method: g.settings.Method, Rows: p.Data.Len()},
		Umask:       dataops.Umask(p.Data),
	}
	if p.Task == model.Classify {
		parts = trial.WithScores(parts, e)
	} else if !g.isLinear() {
		parts.Limits = trial.Limits(e, g.y)
	}
	return model.New(parts)
}

// newTrial scores a model on held-out rows, which count by their weights, as they do in the fit.
func (g *grower) newTrial(ctx context.Context, m *model.Model, heldOut []int) (trial.Trial, error) {
	p := g.problem
	predictions, err := predict.Of(m).Predict(ctx, p.X.Select(heldOut), predict.Options{Threads: g.settings.Threads})
	if err != nil {
		return trial.Trial{}, err
	}
	targets := score.Targets{Labels: p.Labels, Class: p.Class, Y: p.Y}
	return trial.New(m, targets.Pick(heldOut).Loss(predictions, g.weightsOf(heldOut))), nil
}

// weightsOf returns the weights of some rows, or nil if every row's is 1.
func (g *grower) weightsOf(rows []int) []float64 {
	weights := g.problem.RowWeights()
	if weights == nil {
		return nil
	}
	return seq.Pick(weights, rows)
}

// result reports on the finished model, whose path is in the units of y.
func (g *grower) result(ctx context.Context, m *model.Model, path []float64) (Result, error) {
	if g.problem.Task == model.Regress && len(path) > 0 {
		floats.Scale(g.scaler.Spread, path)
		rmse, err := g.trainingRMSE(ctx, m)
		if err != nil {
			return Result{}, err
		}
		path[len(path)-1] = rmse
	}
	if atoms := trial.Size(m); atoms == 0 {
		g.notes.Add(diag.Warnf("no atom explains any of the target, so the model is a constant"))
	} else if atoms < g.settings.Atoms {
		g.notes.Add(trial.StoppedEarly(atoms))
	}
	trial.Sort(g.trials)
	return Result{Model: m, Path: path, Trials: g.trials, Notes: g.notes}, nil
}

// trainingRMSE returns a regressor's error on all the rows, which its limits may have lowered.
func (g *grower) trainingRMSE(ctx context.Context, m *model.Model) (float64, error) {
	p := g.problem
	squares := make([]float64, len(p.Y)) // in the units of y, where they do not overflow
	options := predict.Options{Threads: g.settings.Threads}
	err := predict.Of(m).Each(ctx, p.X, options, func(row, _ int, answer model.Prediction) {
		residual := (answer.Value - p.Y[row]) / g.scaler.Spread
		squares[row] = residual * residual
	})
	return g.scaler.Spread * math.Sqrt(stat.Mean(squares, p.RowWeights())), err
}
