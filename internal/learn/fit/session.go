package fit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/model"
)

// Solve solves a trial. At ctx's deadline, it returns what it has reached.
func (s *Session) Solve(ctx context.Context, trial Trial) (*Solution, error) {
	t, err := s.problem.terms(trial)
	if err != nil {
		return nil, err
	}
	outputs := s.solveAll(ctx, t, trial)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	return s.collect(t, outputs)
}

// solveAll solves the duals on the pool's threads. Under a deadline it shares the
// time out, and goes round again on those that are not done: rough answers from
// all the pairs of classes vote far better than exact ones from some.
func (s *Session) solveAll(ctx context.Context, t *terms, trial Trial) []solved {
	duals := t.duals()
	outputs, open := make([]solved, len(duals)), make([]int, len(duals))
	for o := range duals {
		// The gap of a pair of classes that is never started is 1 - (-1).
		outputs[o], open[o] = solved{Fit: Fit{Cost: 1}, status: smo.Stopped, gap: 2}, o
	}
	meter := newMeter(trial.Progress, t.Tolerance, len(duals))
	deadline, limited := ctx.Deadline()
	for first := true; len(open) > 0 && (first || ctx.Err() == nil); first = false {
		_ = s.pool.For(context.WithoutCancel(ctx), len(open), func(at int) {
			o, waiting := open[at], len(open)-at
			if ctx.Err() != nil && (!first || t.Task == model.Classify) {
				return
			}
			a := attempt{dual: duals[o], cost: t.costs(duals[o]), from: outputs[o], growth: 1, progress: meter.track(o)}
			if first && trial.From != nil {
				a.from, a.growth = trial.From.outputs[o], t.base/trial.From.terms.base
			}
			if limited && waiting > s.threads {
				a.pause = time.Now().Add(time.Until(deadline) / time.Duration(waiting) * time.Duration(s.threads))
			}
			k, release := s.open(a.dual)
			defer release()
			next := t.solve(ctx, k, a)
			if next.status != smo.Stopped {
				a.progress(0)
			}
			if next.Steps += outputs[o].Steps; len(duals) > 1 {
				next.held = nil // of no use without the other classes' rows
			}
			if first || next.value <= outputs[o].value || next.status != smo.Stopped {
				outputs[o] = next
			}
		})
		open = slices.DeleteFunc(open, func(o int) bool { return outputs[o].status != smo.Stopped })
	}
	return outputs
}
