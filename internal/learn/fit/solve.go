package fit

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/progress"
)

// Solve solves a trial. At ctx's deadline, it returns what it has reached,
// or an error if some output has not been started.
func (s *Session) Solve(ctx context.Context, trial Trial) (*Solution, error) {
	f, err := formulate(s.problem, trial)
	if err != nil {
		return nil, err
	}
	run := &trialRun{session: s, trial: trial, solution: s.newSolution(f)}
	err = run.startAll(ctx)
	if err == nil {
		run.finishPaused(ctx)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	if err := run.solution.finish(); err != nil {
		return nil, err
	}
	return run.solution, nil
}

// A trialRun solves a trial's duals on the pool's threads. Under a deadline it shares
// the time out, and goes round again on those that are not done: rough answers from
// all the pairs of classes vote far better than exact ones from some.
type trialRun struct {
	session  *Session
	trial    Trial
	solution *Solution

	mu     sync.Mutex
	paused []*dualState
}

// A dualState is what a dual has reached so far.
type dualState struct {
	pair     pair
	output   Output
	progress gapProgress
}

// startAll gives each dual its first turn. It fails if some had no time for a
// step, as their model would be of no use.
func (r *trialRun) startAll(ctx context.Context) error {
	var outputs []Output
	for b := range r.session.batches() {
		outputs = slices.Grow(outputs[:0], b.to-b.from)[:b.to-b.from]
		for i := range outputs {
			outputs[i] = Output{status: smo.Stopped}
		}
		_ = r.session.pool.For(ctx, len(b.tiles), func(t int) { // its error shows in the outputs
			r.startTile(ctx, b.tiles[t], func(o int) *Output { return &outputs[o-b.from] })
		})
		for i := range outputs {
			switch o := &outputs[i]; {
			case o.status != smo.Stopped:
				r.solution.count(o)
			case o.Steps == 0:
				return diag.Errorf("the time limit came before there was a model to keep: %w",
					context.DeadlineExceeded).Advise("raise %v", diag.TimeLimit)
			}
		}
		r.solution.table.addBatch(outputs, b.done)
	}
	return nil
}

// startTile solves a tile's duals, and puts each output in its place.
func (r *trialRun) startTile(ctx context.Context, t tile, placeOf func(output int) *Output) {
	f := r.solution.formulation
	var (
		keptRows    arena[int32]
		keptWeights arena[float64]
		small       int
	)
	r.session.eachDual(f, t, func(d dual, k smo.Kernel) {
		if from := r.trial.From; from != nil {
			d.from = from.Output(d.pair.output)
			d.growth = f.unitCost / from.formulation.unitCost
		}
		place := placeOf(d.pair.output)
		if t.isSingle() {
			a := &dualState{pair: d.pair}
			a.output = r.takeTurn(ctx, d, k, a, f.outputs()-d.pair.output)
			*place = a.output
			r.keepIfPaused(a)
			return
		}
		o := d.minimise(ctx, k)
		if o.status == smo.Stopped {
			return // as if it had not started
		}
		o.rows = keptRows.clone(o.rows)
		o.weights = keptWeights.clone(o.weights)
		*place = o
		small++
	})
	if small > 0 {
		r.trial.Progress.Add(float64(small) / float64(f.outputs()))
	}
}

// takeTurn solves d for its share of the time that is left to so many waiting duals.
func (r *trialRun) takeTurn(ctx context.Context, d dual, k smo.Kernel, a *dualState, waiting int) Output {
	f := d.formulation
	d.pause = r.session.endOfTurn(ctx, waiting)
	d.report = a.progress.reporter(r.trial.Progress, f.outputs(), f.tolerance)
	o := d.solve(ctx, k)
	o.Steps += a.output.Steps
	if f.outputs() > 1 {
		o.heldDecisions = nil // of no use without the other classes' rows
	}
	return o
}

func (r *trialRun) keepIfPaused(a *dualState) {
	if a.output.status != smo.Stopped {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paused = append(r.paused, a)
}

// finishPaused gives the paused duals further turns, until they are done or ctx ends.
func (r *trialRun) finishPaused(ctx context.Context) {
	if len(r.paused) == 0 {
		return
	}
	slices.SortFunc(r.paused, func(a, b *dualState) int { return a.pair.output - b.pair.output })
	waiting := slices.Clone(r.paused)
	for len(waiting) > 0 && ctx.Err() == nil {
		_ = r.session.pool.For(ctx, len(waiting), func(at int) { // its error ends the loop
			a := waiting[at]
			r.session.eachDual(r.solution.formulation, tile{single: a.pair}, func(d dual, k smo.Kernel) {
				d.from = a.output
				next := r.takeTurn(ctx, d, k, a, len(waiting)-at)
				if next.status != smo.Stopped || next.minimised <= a.output.minimised {
					a.output = next
				}
			})
		})
		waiting = slices.DeleteFunc(waiting, func(a *dualState) bool { return a.output.status != smo.Stopped })
	}
	for _, a := range r.paused {
		r.solution.count(&a.output)
	}
	r.solution.table = r.solution.table.with(r.paused)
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
