// Package svm trains exact support vector machines: C-SVC, one class against
// one, and epsilon-SVR, with any kernel of package kernel.
package svm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/fit"
	"github.com/kernwright/kernwright/internal/smo"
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
	// ISA names the instruction set used: avx512, avx2 or go.
	ISA string
	// Notes report the choices that training made, which a user should see.
	// Those that call for action start with "warning: ".
	Notes []string
}

// Train fits a model to d. A model that has not converged is still returned,
// with the reason in the result. If ctx ends first, there is no model.
func Train(ctx context.Context, d *data.Dataset, settings Settings) (*model.Model, Result, error) {
	if err := settings.Check(); err != nil {
		return nil, Result{}, err
	}
	t := &trainer{Settings: settings.withDefaults(), d: d}
	limited := ctx
	if t.TimeLimit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, t.TimeLimit)
		defer cancel()
	}
	fitted, err := t.fit(limited)
	if overflow, ok := errors.AsType[fit.OverflowError](err); ok {
		err = fmt.Errorf("%s: kernel %v overflows on this row, the longest; scale the features (--scale minmax), or lower the rate, offset, degree or depth",
			t.d.Place(overflow.Row), t.job.Kernel)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, Result{}, err
	}

	status := [...]Status{smo.Converged: Converged, smo.Stalled: Stalled, smo.Stopped: TimedOut}[fitted.Status]
	switch status {
	case Stalled:
		t.note("warning: not converged: the KKT gap stalled at %.3g; scale the features, lower the cost or raise the tolerance", fitted.Gap)
	case TimedOut:
		t.note("warning: not converged: the time limit came with the KKT gap at %.3g, and the model may be poor", fitted.Gap)
	}
	if fitted.Untouched > 0 && len(t.parts.Labels) > 2 {
		t.note("warning: there was no time to start on %d of the %d pairs of classes", fitted.Untouched, len(fitted.Expansion.Outputs))
	}
	t.parts.Expansion = fitted.Expansion
	record := &t.parts.Training
	record.Rows, record.Cost, record.Tolerance, record.AtomRows = t.d.Len(), t.Cost, t.Tolerance, fitted.AtomRows
	for j, row := range record.AtomRows {
		record.AtomRows[j] = t.target.Origin(row)
	}
	record.Converged, record.KKTGap, record.Objective = status == Converged, fitted.Gap, fitted.Objective
	m, err := model.New(t.parts)
	return m, Result{status, fitted.Objective, fitted.Gap, fitted.Steps, fitted.ISA, t.notes}, err
}

// A trainer gathers a model's parts.
type trainer struct {
	Settings
	d      *data.Dataset // the rows that count
	target *data.Target
	job    fit.Job
	parts  model.Parts
	notes  []string
}

func (t *trainer) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *trainer) fit(ctx context.Context) (*fit.Result, error) {
	target, err := t.d.Target()
	if err != nil {
		return nil, err
	}
	t.d, t.target, t.notes = target.Dataset(), target, target.Notes()
	if t.parts.Task = t.Task; t.Task == model.Auto {
		t.guessTask(target)
	}
	if err := t.prepare(); err != nil {
		return nil, err
	}
	if t.parts.Task == model.Classify {
		return t.classify(ctx, target)
	}
	return t.regress(ctx, target)
}

func (t *trainer) guessTask(target *data.Target) {
	if target.LooksLikeClasses() {
		t.parts.Task = model.Classify
		t.note("chose to classify, since %q looks like labels; --task overrides", target.Name())
	} else {
		t.parts.Task = model.Regress
		t.note("chose to regress, since %q looks like quantities; --task overrides", target.Name())
	}
}

// prepare sets up all of the job but its target.
func (t *trainer) prepare() error {
	encoding, notes, err := data.FitEncoding(t.d, t.Scale)
	if err != nil {
		return err
	}
	x, _, err := encoding.Apply(t.d)
	if err != nil {
		return err
	}
	t.parts.Encoding, t.notes = encoding, append(t.notes, notes...)

	k := t.Kernel
	if k.Rate() == 0 {
		if k, err = k.WithRate(fit.DefaultRate(k, x, t.Seed)); err != nil {
			return fmt.Errorf("%s: distances between rows overflow or vanish, so no rate suits them; scale the features (--scale standard)", t.d.Name())
		}
		t.note("chose rate %v from the data", k.Rate())
	}

	cost := t.d.Weights()
	if cost == nil {
		cost = slices.Repeat([]float64{1}, t.d.Len())
	}
	for i := range cost {
		cost[i] *= t.Cost
	}
	t.job = fit.Job{Kernel: k, X: x, Cost: cost, Tolerance: t.Tolerance, Threads: t.Threads, Memory: t.Memory, Progress: t.Progress}
	return nil
}

func (t *trainer) regress(ctx context.Context, target *data.Target) (*fit.Result, error) {
	y, err := target.Numbers()
	if err != nil {
		return nil, err
	}
	if t.Balanced || len(t.ClassWeights) > 0 || t.Positive != "" {
		return nil, fmt.Errorf("%s: this is a regression, which has no classes to weight or to call positive; pass --task classify if %q holds labels", t.d.Name(), target.Name())
	}
	scaler, err := target.Scaler(t.Scale)
	if err != nil {
		return nil, err
	}
	for i := range y {
		y[i] = scaler.Apply(y[i])
	}
	epsilon := 0.1
	t.parts.Target, t.parts.Training.Epsilon = scaler, epsilon*scaler.Spread
	if t.Epsilon != nil {
		epsilon, t.parts.Training.Epsilon = *t.Epsilon/scaler.Spread, *t.Epsilon
	}
	r, err := t.job.Regress(ctx, y, epsilon)
	if err == nil && len(r.AtomRows) == 0 && r.Status == smo.Converged {
		t.note("warning: every target lies within epsilon of one value, so the model is a constant")
	}
	return r, err
}
