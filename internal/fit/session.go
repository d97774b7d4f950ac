package fit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/smo"
	"github.com/kernwright/kernwright/model"
)

// solved is a dual's solution, cut down to its support vectors.
type solved struct {
	smo.Solution
	rows []int // for each element of B
	// held has the decision values of the rows of cost 0, if they are known.
	held []float64
}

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
		outputs[o].Status, outputs[o].Gap, open[o] = smo.Stopped, 2, o
	}
	meter := newMeter(trial.Progress, t.Tolerance, len(duals))
	deadline, limited := ctx.Deadline()
	for first := true; len(open) > 0 && (first || ctx.Err() == nil); first = false {
		_ = s.pool.For(context.WithoutCancel(ctx), len(open), func(at int) {
			o, waiting := open[at], len(open)-at
			if ctx.Err() != nil && (!first || t.Task == model.Classify) {
				return
			}
			a := attempt{dual: duals[o], from: outputs[o], growth: 1, progress: meter.track(o)}
			if first && trial.From != nil {
				a.from, a.growth = trial.From.outputs[o], t.record.Cost/trial.From.terms.record.Cost
			}
			if limited && waiting > s.threads {
				a.pause = time.Now().Add(time.Until(deadline) / time.Duration(waiting) * time.Duration(s.threads))
			}
			k, release := s.open(a.dual)
			defer release()
			next := t.solve(ctx, k, a)
			if next.Steps += outputs[o].Steps; len(duals) > 1 {
				next.held = nil // of no use without the other classes' rows
			}
			if first || next.Objective <= outputs[o].Objective || next.Status != smo.Stopped {
				outputs[o] = next
			}
		})
		open = slices.DeleteFunc(open, func(o int) bool { return outputs[o].Status != smo.Stopped })
	}
	return outputs
}

// An attempt is one run of the solver on a dual.
type attempt struct {
	dual     dual
	from     solved
	growth   float64 // of the costs, since from
	pause    time.Time
	progress func(gap float64)
}

func (t *terms) solve(ctx context.Context, k smo.Kernel, a attempt) solved {
	rows := t.rows(a.dual)
	if len(rows) == 0 {
		return solved{}
	}
	cost := make([]float64, len(rows))
	for i, row := range rows {
		cost[i] = t.cost[row]
	}
	p := t.pose(a.dual, cost)
	p.Pause, p.Progress = a.pause, a.progress
	if len(a.from.rows) > 0 {
		p.Start = warmStart(p, a.from.over(rows), a.growth)
	}
	solution := smo.Solve(ctx, p, k)
	if solution.Status != smo.Stopped && a.progress != nil {
		a.progress(0)
	}

	out := solved{Solution: solution}
	out.B, out.Product = nil, nil
	for i, b := range solution.B {
		if b != 0 {
			out.rows, out.B = append(out.rows, rows[i]), append(out.B, b)
		} else if cost[i] == 0 && solution.Product != nil {
			out.held = append(out.held, solution.Product[i]+solution.Bias)
		}
	}
	return out
}

// over returns the solution over all its dual's rows.
func (s solved) over(rows []int) []float64 {
	b, next := make([]float64, len(rows)), 0
	for i, row := range rows {
		if next < len(s.rows) && s.rows[next] == row {
			b[i], next = s.B[next], next+1
		}
	}
	return b
}
