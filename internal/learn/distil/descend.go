package distil

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A plan is the size of a descent at full effort.
type plan struct {
	batchRows int
	// Few rows or few parameters need less than the whole budget.
	mostEpochs, rowsPerParameter float64
}

var (
	plainPlan = plan{batchRows: 768, mostEpochs: 200, rowsPerParameter: 2000}
	// A layer's rows are many and all different, and it gains more from further steps than from larger ones.
	layeredPlan = plan{batchRows: 384, mostEpochs: 40, rowsPerParameter: 400}
)

func (f *fitter) plan() plan {
	if f.problem.Layer != nil {
		return layeredPlan
	}
	return plainPlan
}

// descentSteps returns the number that a net can afford on a sample.
func (f *fitter) descentSteps(optimiser *adam, s Sample) int {
	const (
		work        = 8e11 // multiplications
		enoughSteps = 1000 // which even the smallest problem may take
	)
	plan := f.plan()
	batch := float64(min(plan.batchRows, len(s.Rows)))
	parameters := float64(len(optimiser.momentum.All))
	enoughRows := max(min(plan.mostEpochs*float64(len(s.Rows)), plan.rowsPerParameter*parameters), enoughSteps*batch)
	rowCost := optimiser.moving.spec.RowCost()
	if optimiser.layer != nil {
		rowCost += optimiser.layer.rowCost(s, batch)
	}
	return int(f.effort * min(work/rowCost, enoughRows) / batch)
}

// descend moves the atoms, their width, the weights and any layer together, and returns the net
// that did best on the held-out rows. A cross-entropy has no closed form for the weights, but it
// is what lets few atoms spend themselves on the boundaries. A layer needs more rows than a projection takes.
func (f *fitter) descend(ctx context.Context, u Units) *Result {
	const validations = 40
	train, heldOut := f.rotated.train, f.rotated.heldOut
	if f.problem.Layer != nil {
		train, heldOut = f.problem.Train, f.problem.HeldOut
	}
	heldOut = heldOut.first(heldOutRows)
	r := &Result{rotated: f.startingNet(ctx, u), Layer: f.rotated.layer, Logits: f.problem.Classes}
	optimiser := f.newAdam(r.rotated)
	parameters := optimiser.moving.network.Parameters.All
	best := slices.Clone(parameters)
	r.Loss = optimiser.loss(ctx, heldOut)

	steps := f.descentSteps(optimiser, train)
	next := 1.0 // the number of the next validation
	f.takeSteps(ctx, optimiser, train, steps, 1, func(step int, done float64) {
		if done < next/validations && step < steps {
			return
		}
		next++
		f.meter.Set(done)
		if loss := optimiser.loss(ctx, heldOut); loss < r.Loss {
			r.Loss = loss
			r.steps = step
			copy(best, parameters)
			if optimiser.layer != nil {
				r.Layer = optimiser.layer.clone()
			}
		}
	})
	copy(parameters, best)
	if n, finite := optimiser.moving.net(); finite {
		r.rotated = n
	}
	return r
}

// startingNet weights the units by least squares. For classes that gives probabilities,
// which a gain brings to the size of logits.
func (f *fitter) startingNet(ctx context.Context, u Units) Net {
	const fittedRows, relativeRidge, gain = 20_000, 3e-3, 8
	m := newMoments(ctx, f.host, u, f.rotated.train.first(fittedRows))
	weights, bias := m.solve(relativeRidge * m.unitVariance())
	if f.problem.Classes {
		floats.Scale(gain, weights)
		floats.Scale(gain, bias)
	}
	return Net{Units: u, Weights: weights, Bias: bias}
}

// fineTune goes on gently from r, on more rows, for a quarter as many steps.
func (f *fitter) fineTune(ctx context.Context, r *Result, s Sample) {
	const pace, checkedRows = 0.2, 128
	optimiser := f.newAdam(r.rotated)
	f.takeSteps(ctx, optimiser, s, r.steps/4, pace, func(int, float64) {})
	loss := optimiser.loss(ctx, s.first(checkedRows))
	if n, finite := optimiser.moving.net(); finite && !math.IsNaN(loss) {
		r.rotated = n
	}
}

// takeSteps takes a step on each of so many random batches. The pace rises briefly
// to its peak, and then falls straight to zero.
func (f *fitter) takeSteps(
	ctx context.Context, optimiser *adam, s Sample, steps int, peak float64, after func(step int, done float64),
) {
	const (
		warmUp      = 0.03 // of the steps
		whitenEvery = 300  // steps
	)
	start := time.Now()
	batchRows := min(f.plan().batchRows, len(s.Rows))
	order := slices.Clone(s.Rows)
	var unseen []int // the rest of this epoch
	for step := 1; step <= steps && ctx.Err() == nil && !f.problem.Late(); step++ {
		if len(unseen) < batchRows {
			f.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			unseen = order
		}
		batch := s.WithRows(unseen[:batchRows])
		unseen = unseen[batchRows:]

		done := max(float64(step)/float64(steps+1), f.timeSpent(start))
		if (step-1)%whitenEvery == 0 {
			optimiser.whiten(ctx, s.WithRows(order))
		}
		optimiser.step(ctx, batch, peak*min(done/warmUp, 1-done))
		after(step, done)
	}
}

// timeSpent returns the share of the time from start to the deadline that is gone, or 0 if there is none.
func (f *fitter) timeSpent(start time.Time) float64 {
	if f.problem.Deadline.IsZero() {
		return 0
	}
	return min(time.Since(start).Seconds()/f.problem.Deadline.Sub(start).Seconds(), 1)
}
