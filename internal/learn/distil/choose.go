package distil

import (
	"context"
	"math"
)

// heldRows is as many held-out rows as a choice needs.
const heldRows = 8000

// chooseWidth returns the factor by which to sharpen the pool. It walks in steps of
// sqrt 2 for as long as ridge regression on unselected candidates improves.
func (f *fitter) chooseWidth(ctx context.Context, pool Units, atoms int) float64 {
	// Selected and moved atoms do the work of about twice as many random ones.
	some := pool.first(min(2*atoms, 600))
	loss := func(step int) float64 {
		u := some.sharpened(math.Exp2(float64(step) / 2))
		_, loss := f.chooseRidge(f.moments(ctx, u, f.Train.first(4000)), f.moments(ctx, u, f.Held.first(1500)))
		return loss
	}
	best, least := 0, loss(0)
	for _, direction := range []int{-1, 1} {
		// One step that gains nothing is forgiven, as a kernel far too narrow or wide is flat.
		for step := direction; best*direction >= 0 && (step-best)*direction <= 2 && step*direction <= 12; step += direction {
			if l := loss(step); l < 0.99*least {
				best, least = step, l
			}
		}
	}
	if pool.movable() { // narrower atoms gain more from moving
		return math.Exp2((float64(best) + 0.5) / 2)
	}
	return math.Exp2(float64(best) / 2)
}

// chooseRidge returns a ridge and its held-out mean squared error. It takes a
// smaller ridge only for a clear gain, since large weights that cancel make a
// model slow to evaluate.
func (f *fitter) chooseRidge(train, held *moments) (ridge, loss float64) {
	if f.Ridge > 0 {
		return f.Ridge, held.meanSquare(train.solve(f.Ridge))
	}
	loss = math.Inf(1)
	for power := 0; power >= -9; power-- {
		r := math.Pow10(power) * train.unitVariance()
		switch l := held.meanSquare(train.solve(r)); {
		case l < 0.997*loss:
			ridge, loss = r, l
		case l > 1.1*loss:
			return ridge, loss
		}
	}
	return ridge, loss
}

// refit solves for the weights of r's units on all the rows.
func (f *fitter) refit(ctx context.Context, r *Result) *Result {
	train := f.moments(ctx, r.Units, f.Train)
	r.Ridge, r.Loss = f.chooseRidge(train, f.moments(ctx, r.Units, f.Held.first(heldRows)))
	r.Weights, r.Bias = train.solve(r.Ridge)
	return r
}
