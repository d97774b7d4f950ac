package distil

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// A projection moves units to lower a squared error by L-BFGS, with the weights
// solved for at every step (variable projection; Golub and Pereyra, 1973). As
// they are then optimal, the gradient in the atoms is the one at fixed weights.
type projection struct {
	*fitter
	mover       *mover[float64]
	train, held Sample
	ridge       float64

	at, gradient []float64 // the last point evaluated
	value        float64
	evaluations  int

	best     []float64 // on the held-out rows
	least    float64
	bestStep int
}

// project returns the units, moved for as long as the held-out rows gain by it.
func (f *fitter) project(ctx context.Context, u Units) *Result {
	p := &projection{fitter: f, mover: newMover(f, f.isa.Double, Net{Units: u}, 1e-7), held: f.Held.first(heldRows), least: math.Inf(1)}
	p.train = f.Train.first(max(30000, 8*len(p.mover.net.atoms)))
	p.best = slices.Clone(p.mover.net.geometry())

	// Float64 costs twice as much as the float32 in which effort is counted.
	each := 2 * float64(len(p.train.Rows)) * (p.mover.cost() + float64(u.count()*(u.count()/2+p.mover.columns*2+60)))
	steps := int(f.effort * min(600, 3e12/each))
	// The best ridge falls with the error, so it is chosen again on the way.
	for _, until := range []int{steps / 8, steps} {
		if ctx.Err() == nil && !f.Late() && p.evaluations < until {
			p.run(ctx, until, steps)
		}
	}
	copy(p.mover.net.geometry(), p.best)
	n, _ := p.mover.result() // it was finite when it was the best
	return &Result{Net: n, Steps: p.bestStep}
}

// stretch is the factor on the sharpness in L-BFGS's vector. It acts on every
// unit at once, so that unstretched its curvature would dwarf an atom's.
func (p *projection) stretch() float64 { return 1 * math.Sqrt(float64(p.mover.units)) }

// run goes on from the best point, until so many evaluations of all the steps.
func (p *projection) run(ctx context.Context, until, steps int) {
	copy(p.mover.net.geometry(), p.best)
	n, _ := p.mover.result()
	p.ridge, _ = p.chooseRidge(p.moments(ctx, n.Units, p.train), p.moments(ctx, n.Units, p.held))
	start, began := slices.Clone(p.best), p.evaluations
	start[len(start)-1] *= p.stretch()
	p.at = nil
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return p.evaluate(ctx, x) },
		Grad: func(gradient, x []float64) {
			p.evaluate(ctx, x)
			copy(gradient, p.gradient)
		},
		Status: func() (optimize.Status, error) {
			p.progress(float64(p.evaluations) / float64(steps))
			if patience := 20 + p.bestStep/2; p.evaluations >= until || p.Late() || p.evaluations > max(p.bestStep, began)+patience {
				return optimize.FunctionEvaluationLimit, nil
			}
			return optimize.NotTerminated, ctx.Err()
		},
	}
	// However it ends, a failed line search included, the best point is kept.
	_, _ = optimize.Minimize(problem, start, &optimize.Settings{Converger: optimize.NeverTerminate{}},
		&optimize.LBFGS{Store: 30, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.95}})
}

// evaluate returns the log of the penalised error at x, which has no scale for
// L-BFGS to depend on, and sets its gradient.
func (p *projection) evaluate(ctx context.Context, x []float64) float64 {
	if slices.Equal(x, p.at) {
		return p.value
	}
	m := p.mover
	p.at, p.value, p.evaluations = append(p.at[:0], x...), math.Inf(1), p.evaluations+1
	copy(m.net.geometry(), x)
	m.net.sharpness[0] /= p.stretch()
	n, ok := m.result()
	if !ok {
		return p.value
	}
	weights, bias := p.moments(ctx, n.Units, p.train).solve(p.ridge)
	copy(m.net.weights, weights)
	copy(m.net.bias, bias)
	m.loadAll()
	held := m.loss(ctx, p.held, false)
	if held < p.least {
		p.least, p.bestStep = held, p.evaluations-1
		copy(p.best, m.net.geometry())
	}
	loss := m.loss(ctx, p.train, true) + p.ridge*dot(weights, weights)/float64(m.outputs)
	p.gradient = scaled(append(p.gradient[:0], m.gradient.geometry()...), 1/loss)
	p.gradient[len(x)-1] /= p.stretch()
	if loss > 0 {
		p.value = math.Log(loss)
	}
	return p.value
}
