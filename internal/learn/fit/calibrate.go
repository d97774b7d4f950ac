package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/model"
)

// InnerFolds is the number of folds on which a model is calibrated.
const InnerFolds = 5

// A FoldAssigner returns the inner fold of each of an output's training rows.
// It is called once for each output, in order.
type FoldAssigner func(rows []int) []uint8

// stratifiedFolds spreads each class evenly over the inner folds, by the problem's seed,
// and keeps together the rows that must be.
func stratifiedFolds(p *problem.Problem) FoldAssigner {
	class := make([]int, p.Data.Len()) // all 0 for a regression
	copy(class, p.Class)
	foldOf := split.Folds(class, p.Together(), InnerFolds, p.Settings.Seed)
	return func(rows []int) []uint8 {
		folds := make([]uint8, len(rows))
		for i, row := range rows {
			folds[i] = uint8(foldOf[row])
		}
		return folds
	}
}

// Calibrate gives a solution of the session its probabilities, from the decision
// values of rows that inner fits have not seen. If assign is nil, the inner folds are
// stratified. If the rows or ctx's deadline do not suffice, it leaves a note instead.
func (s *Session) Calibrate(ctx context.Context, solution *Solution, assign FoldAssigner, meter *progress.Meter) error {
	p, f := s.problem, solution.formulation
	if p.Task == model.Novelty {
		solution.calibrateNovelty()
		return nil
	}
	if assign == nil {
		assign = stratifiedFolds(p)
	}
	groups := outputGroups(p)
	folds := make([][]uint8, len(groups))
	for o := range groups {
		folds[o] = assign(f.dual(groups[o]).trainingRows())
	}

	calibration := new(model.Calibration)
	if p.Task == model.Classify {
		calibration.Sigmoids = make([]model.PairSigmoid, len(groups))
	}
	finished := make([]bool, len(groups))
	_ = s.pool.For(ctx, len(groups), func(o int) { // its error is ctx's
		k, release := s.source.Open(groups[o]...)
		defer release()
		d := f.dual(groups[o])
		d.from = solution.Outputs[o]
		decisions, inner := d.crossValidate(ctx, k, folds[o], meter.Part(1/float64(len(groups))))
		solution.Outputs[o].Inner = inner
		finished[o] = len(inner) == InnerFolds
		switch {
		case !finished[o]:
		case p.Task == model.Classify:
			calibration.Sigmoids[o] = plattSigmoid(p, groups[o][0], d.trainingRows(), decisions)
		default:
			calibration.Laplace = f.laplaceScale(d.trainingRows(), decisions)
		}
	})
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if slices.Contains(finished, false) {
		solution.Notes.Add(diag.Warnf(
			"the time limit came before calibration ended, so the model gives no probabilities"))
		return nil
	}

	solution.calibration = calibration
	reversed := slices.IndexFunc(calibration.Sigmoids, func(s model.PairSigmoid) bool { return s.A > 0 })
	if reversed >= 0 && p.Settings.Plain { // which keeps the sigmoid, as LIBSVM does
		pair := groups[reversed]
		solution.Notes.Add(diag.Warnf("the probabilities of %q against %q contradict the votes, "+
			"as the model did worse than chance on inner folds", p.Labels[pair[0]], p.Labels[pair[1]]).
			Advise("use more rows, or other settings"))
	}
	return nil
}

// crossValidate solves d without each inner fold. It returns the held-out decision
// value of each training row, and each fold's output. If ctx ends, some are missing.
func (d dual) crossValidate(
	ctx context.Context, k smo.Kernel, folds []uint8, meter *progress.Meter,
) (decisions []float64, outputs []Output) {
	// index has each row's index among the training rows, or -1 if it is held.
	index := slices.Repeat([]int{-1}, len(d.rows))
	next := 0
	for i, cost := range d.costs {
		if cost > 0 {
			index[i] = next
			next++
		}
	}

	decisions = make([]float64, len(folds))
	for fold := range uint8(InnerFolds) {
		inner := d
		inner.report = new(gapProgress).reporter(meter, InnerFolds, d.formulation.tolerance)
		inner.costs = slices.Clone(d.costs)
		for i, at := range index {
			if at >= 0 && folds[at] == fold {
				inner.costs[i] = 0
			}
		}
		o := inner.solve(ctx, k)
		if o.status == smo.Stopped {
			break
		}
		outputs = append(outputs, o.summary())

		held := o.heldDecisions // of the fold's rows, among those that the trial holds
		for i, at := range index {
			if inner.costs[i] > 0 {
				continue
			}
			if at >= 0 {
				decisions[at] = held[0]
			}
			held = held[1:]
		}
	}
	return decisions, outputs
}

// plattSigmoid fits the sigmoid of a pair of classes to their rows. Its targets stay short
// of 0 and 1 by Laplace's rule of succession, so that it is finite where the classes separate.
func plattSigmoid(p *problem.Problem, firstClass int, rows []int, decisions []float64) model.PairSigmoid {
	var inFirst float64
	for _, row := range rows {
		if p.Class[row] == firstClass {
			inFirst++
		}
	}
	inSecond := float64(len(rows)) - inFirst

	targets := make([]float64, len(rows))
	weights := make([]float64, len(rows))
	for i, row := range rows {
		weights[i] = p.Weight(row)
		if p.Class[row] == firstClass {
			targets[i] = (inFirst + 1) / (inFirst + 2)
		} else {
			targets[i] = 1 / (inSecond + 2)
		}
	}
	return Sigmoid(decisions, targets, weights)
}

// laplaceScale returns the mean size of a regression's errors, less the outliers.
// A Laplace distribution's standard deviation is sqrt(2) times its scale.
func (f *formulation) laplaceScale(rows []int, decisions []float64) float64 {
	const outlierDeviations = 5
	p := f.problem
	meanUpTo := func(limit float64) float64 {
		var total, weight float64
		for i, row := range rows {
			if size := math.Abs(f.scaler.Apply(p.Y[row]) - decisions[i]); size <= limit {
				total += p.Weight(row) * size
				weight += p.Weight(row)
			}
		}
		return total / weight
	}
	return meanUpTo(outlierDeviations * math.Sqrt2 * meanUpTo(math.Inf(1)))
}
