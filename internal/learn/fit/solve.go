package fit

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
)

// Solve solves a trial. At ctx's deadline, it returns what it has reached,
// or an error if some output has not been started.
func (s *Session) Solve(ctx context.Context, trial Trial) (*Solution, error) {
	f, err := formulate(s.problem, trial)
	if err != nil {
		return nil, err
	}
	outputs := s.solveDuals(ctx, f, trial)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	return s.newSolution(f, outputs)
}

// solveDuals solves the duals on the pool's threads. Under a deadline it shares the
// time out, and goes round again on those that are not done: rough answers from
// all the pairs of classes vote far better than exact ones from some.
func (s *Session) solveDuals(ctx context.Context, f *formulation, trial Trial) []Output {
	groups := outputGroups(s.problem)
	outputs := slices.Repeat([]Output{{status: smo.Stopped}}, len(groups))
	gaps := make([]gapProgress, len(groups))
	unfinished := seq.Range(0, len(groups))

	for round := 0; len(unfinished) > 0 && ctx.Err() == nil; round++ {
		s.pool.Each(len(unfinished), func(at int) {
			if ctx.Err() != nil {
				return
			}
			o := unfinished[at]
			d := f.dual(groups[o])
			d.from = outputs[o]
			if round == 0 && trial.From != nil {
				d.from = trial.From.Outputs[o]
				d.growth = f.unitCost / trial.From.formulation.unitCost
			}
			d.pause = s.endOfTurn(ctx, len(unfinished)-at)
			d.report = gaps[o].reporter(trial.Progress, len(groups), f.tolerance)

			k, release := s.source.Open(groups[o]...)
			defer release()
			next := d.solve(ctx, k)
			next.Steps += outputs[o].Steps
			if len(groups) > 1 {
				next.heldDecisions = nil // of no use without the other classes' rows
			}
			if round == 0 || next.status != smo.Stopped || next.minimised <= outputs[o].minimised {
				outputs[o] = next
			}
		})
		unfinished = slices.DeleteFunc(unfinished, func(o int) bool { return outputs[o].status != smo.Stopped })
	}
	return outputs
}

// endOfTurn returns when a dual that starts now must pause, so that all those that
// are waiting get an equal share of the time left. It is zero if the dual need not.
func (s *Session) endOfTurn(ctx context.Context, waiting int) time.Time {
	deadline, limited := ctx.Deadline()
	if !limited || waiting <= s.threads {
		return time.Time{}
	}
	return time.Now().Add(time.Until(deadline) / time.Duration(waiting) * time.Duration(s.threads))
}

// A gapProgress turns the KKT gaps of one dual into the share of it that is done.
// The gap falls about geometrically, so its logarithm measures the way.
type gapProgress struct{ widest, done float64 }

// reporter returns the function that takes the gaps of one of so many duals on a
// meter, or nil for a nil meter.
func (g *gapProgress) reporter(meter *progress.Meter, duals int, tolerance float64) func(gap float64) {
	if meter == nil {
		return nil
	}
	return func(gap float64) {
		g.widest = max(g.widest, gap)
		done := 1.0
		if gap > tolerance {
			done = math.Log(g.widest/gap) / math.Log(g.widest/tolerance)
		}
		meter.Add(max(done-g.done, 0) / float64(duals))
		g.done = max(done, g.done)
	}
}
