package distil

import (
	"context"
	"math"
)

// heldOutRows is as many held-out rows as a choice needs.
const heldOutRows = 8000

// chooseWidth returns the factor by which to sharpen the pool. It goes in steps of
// sqrt 2 for as long as ridge regression on unselected candidates improves.
func (f *fitter) chooseWidth(ctx context.Context, pool Units, atoms int) float64 {
	const (
		mostUnits, fittedRows, scoredRows = 600, 4000, 1500

		mostSteps = 12
		clearGain = 0.99
		// One step that gains nothing is forgiven, as the loss is flat for a kernel far too narrow or wide.
		patience = 2
	)
	// Selected and moved atoms do the work of about twice as many random ones.
	some := pool.first(min(2*atoms, mostUnits))
	lossAt := func(step int) float64 {
		u := some.sharpened(math.Exp2(float64(step) / 2))
		train := newMoments(ctx, f.host, u, f.rotated.train.first(fittedRows))
		heldOut := newMoments(ctx, f.host, u, f.rotated.heldOut.first(scoredRows))
		_, loss := f.chooseRidge(train, heldOut)
		return loss
	}

	best := 0
	least := lossAt(0)
	search := func(direction int) {
		for steps := 1; steps <= min(best*direction+patience, mostSteps); steps++ {
			if loss := lossAt(steps * direction); loss < clearGain*least {
				best = steps * direction
				least = loss
			}
		}
	}
	search(-1) // wider
	if best == 0 {
		search(+1)
	}
	if pool.movable() { // narrower atoms gain more from moving
		return math.Exp2((float64(best) + 0.5) / 2)
	}
	return math.Exp2(float64(best) / 2)
}

// chooseRidge returns a ridge and its held-out mean squared error. It takes a
// smaller ridge only for a clear gain, since large weights that cancel make a
// model slow to evaluate.
func (f *fitter) chooseRidge(train, heldOut *moments) (best, least float64) {
	const lowestPower, clearGain, clearLoss = -9, 0.997, 1.1

	if given := f.problem.Ridge; given > 0 {
		return given, heldOut.meanSquare(train.solve(given))
	}
	least = math.Inf(1)
	for power := 0; power >= lowestPower; power-- {
		ridge := math.Pow10(power) * train.unitVariance()
		loss := heldOut.meanSquare(train.solve(ridge))
		if loss > clearLoss*least {
			break
		}
		if loss < clearGain*least {
			best, least = ridge, loss
		}
	}
	return best, least
}
