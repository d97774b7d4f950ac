package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/model"
)

// InnerFolds is the number of folds on which a model is calibrated.
const InnerFolds = 5

// A Dealer returns the inner fold of each of an output's training rows. It is
// called once for each output, in order.
type Dealer func(rows []int) []uint8

// stratified deals each class evenly, by the seed.
func (p *Problem) stratified() Dealer {
	class := make([]int, p.Data.Len())
	copy(class, p.Class)
	fold := split.Stratified(class, InnerFolds, p.Seed)
	return func(rows []int) []uint8 {
		folds := make([]uint8, len(rows))
		for i, row := range rows {
			folds[i] = uint8(fold[row])
		}
		return folds
	}
}

// Calibrate gives a solution of the session its probabilities, from the decision
// values of rows that inner fits have not seen. A nil dealer stratifies. If the
// rows or ctx's deadline do not suffice, it leaves a note instead.
func (s *Session) Calibrate(ctx context.Context, r *Solution, deal Dealer, progress func(done float64)) error {
	t, warnings := r.terms, (*notes)(&r.Notes)
	if t.Task == model.Novelty {
		if marks := densityMarks(r.outputs[0].fitted); marks != nil {
			r.calibration = &model.Calibration{Marks: marks}
		} else {
			warnings.warn("fewer than %d training rows lie on one side of the boundary, so the model gives no probabilities; use more rows, or a nu nearer 0.5", marksOnASide)
		}
		return nil
	}
	if deal == nil {
		deal = t.stratified()
	}
	duals := t.duals()
	folds := make([][]uint8, len(duals))
	for o, d := range duals {
		folds[o] = deal(t.trainingRows(d))
	}
	c, finished := new(model.Calibration), make([]bool, len(duals))
	if t.Task == model.Classify {
		c.Sigmoids = make([]model.PairSigmoid, len(duals))
	}
	meter := newMeter(progress, t.Tolerance, InnerFolds*len(duals))
	_ = s.pool.For(ctx, len(duals), func(o int) {
		track := func(fold int) func(float64) { return meter.track(InnerFolds*o + fold) }
		decisions, done := s.crossValidate(ctx, t, duals[o], &r.outputs[o], folds[o], track)
		if finished[o] = done; done && t.Task == model.Classify {
			c.Sigmoids[o] = t.platt(duals[o], decisions)
		} else if done {
			c.Laplace = t.laplace(decisions)
		}
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case slices.Contains(finished, false):
		warnings.warn("the time limit came before calibration ended, so the model gives no probabilities")
		return nil
	}
	if o := slices.IndexFunc(c.Sigmoids, func(s model.PairSigmoid) bool { return s.A > 0 }); o >= 0 {
		warnings.warn("the probabilities of %q against %q contradict the votes, as the model did worse than chance on inner folds; use more rows, or other settings",
			t.Labels[duals[o][0]], t.Labels[duals[o][1]])
	}
	r.calibration = c
	return nil
}

func (t *terms) trainingRows(d dual) []int {
	return slices.DeleteFunc(slices.Clone(t.rows(d)), func(row int) bool { return t.cost[row] == 0 })
}

// crossValidate returns the held-out decision value of each of a dual's training
// rows, unless ctx ends. Every fold starts from the whole solution.
func (s *Session) crossValidate(ctx context.Context, t *terms, d dual, whole *solved, folds []uint8, track func(fold int) func(float64)) (decisions []float64, done bool) {
	k, release := s.open(d)
	defer release()
	full := t.costs(d)
	place := make([]int, len(full)) // among the training rows, or -1
	for i, next := 0, 0; i < len(full); i++ {
		if place[i] = -1; full[i] > 0 {
			place[i], next = next, next+1
		}
	}
	decisions = make([]float64, len(folds))
	for fold := range InnerFolds {
		a := attempt{dual: d, cost: slices.Clone(full), from: *whole, growth: 1, progress: track(fold)}
		for i, at := range place {
			if at >= 0 && int(folds[at]) == fold {
				a.cost[i] = 0
			}
		}
		inner := t.solve(ctx, k, a)
		if inner.status == smo.Stopped {
			return nil, false
		}
		a.progress(0)
		whole.Inner = append(whole.Inner, inner.Fit)
		for i, at := range place {
			if a.cost[i] > 0 {
				continue
			}
			if at >= 0 {
				decisions[at] = inner.held[0]
			}
			inner.held = inner.held[1:]
		}
	}
	return decisions, true
}

// platt fits a pair's sigmoid. Its targets stay short of 0 and 1 by Laplace's
// rule of succession, so that it is finite where the classes separate.
func (t *terms) platt(d dual, decisions []float64) model.PairSigmoid {
	rows := t.trainingRows(d)
	first := 0.0
	for _, row := range rows {
		if t.Class[row] == d[0] {
			first++
		}
	}
	targets, weights := make([]float64, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		if targets[i], weights[i] = (first+1)/(first+2), t.weight(row); t.Class[row] != d[0] {
			targets[i] = 1 / (float64(len(rows)) - first + 2)
		}
	}
	return Sigmoid(decisions, targets, weights)
}

// laplace returns the mean size of the errors, less those beyond five standard deviations.
func (t *terms) laplace(decisions []float64) float64 {
	rows := t.trainingRows(dual{0})
	meanUpTo := func(limit float64) float64 {
		var total, weight float64
		for i, row := range rows {
			if size := math.Abs(t.scaler.Apply(t.Y[row]) - decisions[i]); size <= limit {
				total, weight = total+t.weight(row)*size, weight+t.weight(row)
			}
		}
		return total / weight
	}
	return meanUpTo(5 * math.Sqrt2 * meanUpTo(math.Inf(1)))
}

const marksOnASide = 5

// densityMarks cuts the negative decision values into five equal parts, and the
// others too, and returns the middle of each part's range. That is LIBSVM's
// rule. It returns nil if a side has too few.
func densityMarks(decisions []float64) []float64 {
	sorted := slices.Sorted(slices.Values(decisions))
	below, _ := slices.BinarySearch(sorted, 0)
	above := len(sorted) - below
	if min(below, above) < marksOnASide {
		return nil
	}
	var cuts [2*marksOnASide + 1]float64 // the middle one is 0
	for i := range marksOnASide {
		cuts[i], cuts[marksOnASide+1+i] = sorted[i*below/marksOnASide], sorted[below-1+(i+1)*above/marksOnASide]
	}
	marks := make([]float64, len(cuts)-1)
	for i := range marks {
		marks[i] = (cuts[i] + cuts[i+1]) / 2
	}
	return marks
}
