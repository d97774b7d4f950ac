package distil

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// The budget of a descent at full effort.
const (
	descentWork = 8e11 // multiplications
	// Few rows or few parameters need less than that.
	mostEpochs       = 200
	rowsPerParameter = 2000
	enoughSteps      = 1000 // which even the smallest problem may take

	mostBatchRows = 768
)

// descend moves a classifier's atoms, width and weights together, and returns the net that
// did best on the held-out rows. The cross-entropy has no closed form for the weights, but
// it is what lets few atoms spend themselves on the boundaries.
func (f *fitter) descend(ctx context.Context, u Units) *Result {
	const validations = 40
	heldOut := f.rotated.heldOut.first(heldOutRows).forEngine()
	r := &Result{rotated: f.startingLogits(ctx, u), Logits: true}
	optimiser := f.newAdam(r.rotated)
	network := optimiser.moving.network
	best := slices.Clone(network.Parameters.All)
	r.Loss = network.Loss(ctx, heldOut)

	train := f.rotated.train
	batch := float64(batchRows(train))
	enoughRows := max(min(mostEpochs*float64(len(train.Rows)), rowsPerParameter*float64(len(best))), enoughSteps*batch)
	steps := int(f.effort * min(descentWork/optimiser.moving.spec.RowCost(), enoughRows) / batch)

	next := 1.0 // the number of the next validation
	f.takeSteps(ctx, optimiser, train, steps, 1, func(step int, done float64) {
		if done < next/validations && step < steps {
			return
		}
		next++
		f.meter.Set(done)
		if loss := network.Loss(ctx, heldOut); loss < r.Loss {
			r.Loss = loss
			r.steps = step
			copy(best, network.Parameters.All)
		}
	})
	copy(network.Parameters.All, best)
	if n, finite := optimiser.moving.net(); finite {
		r.rotated = n
	}
	return r
}

// startingLogits weights the units by least squares. That gives probabilities, which
// a gain brings to the size of logits.
func (f *fitter) startingLogits(ctx context.Context, u Units) Net {
	const fittedRows, relativeRidge, gain = 20_000, 3e-3, 8
	m := newMoments(ctx, f.host, u, f.rotated.train.first(fittedRows))
	weights, bias := m.solve(relativeRidge * m.unitVariance())
	floats.Scale(gain, weights)
	floats.Scale(gain, bias)
	return Net{Units: u, Weights: weights, Bias: bias}
}

// fineTune goes on gently from r, on more rows, for a quarter as many steps.
func (f *fitter) fineTune(ctx context.Context, r *Result, s Sample) {
	const pace, checkedRows = 0.2, 128
	optimiser := f.newAdam(r.rotated)
	f.takeSteps(ctx, optimiser, s, r.steps/4, pace, func(int, float64) {})
	loss := optimiser.moving.network.Loss(ctx, s.first(checkedRows).forEngine())
	if n, finite := optimiser.moving.net(); finite && !math.IsNaN(loss) {
		r.rotated = n
	}
}

func batchRows(s Sample) int { return min(mostBatchRows, len(s.Rows)) }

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
	order := slices.Clone(s.Rows)
	var unseen []int // the rest of this epoch
	for step := 1; step <= steps && ctx.Err() == nil && !f.problem.Late(); step++ {
		if len(unseen) < batchRows(s) {
			f.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			unseen = order
		}
		batch := s.WithRows(unseen[:batchRows(s)])
		unseen = unseen[batchRows(s):]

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
