package distil

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// ProjectedRows is the number of rows on which least squares moves up to a thousand atoms.
const ProjectedRows = 30_000

// A projection moves units to lower a squared error by L-BFGS, with the weights
// solved for at every step (variable projection; Golub and Pereyra, 1973). As
// they are then optimal, the gradient in the atoms is the one at fixed weights.
type projection struct {
	*fitter
	train, held Sample
	ridge       float64

	best     Units // on the held-out rows
	least    float64
	bestStep int

	steps        int
	spent, total float64 // in float64 steps
}

// project returns the units, moved for as long as the held-out rows gain by it.
func (f *fitter) project(ctx context.Context, u Units) *Result {
	p := &projection{fitter: f, train: f.Train.first(max(ProjectedRows, 30*u.count())), held: f.Held.first(heldRows), best: u, least: math.Inf(1)}
	_, columns := u.Atoms.Dims()
	// Float64 costs twice as much as the float32 in which work is counted.
	each := 2 * float64(len(p.train.Rows)) * (rowCost(u, p.train.Outputs) + float64(u.count()*(u.count()/2+2*columns+60)))
	p.total = f.effort * min(300, 1.8e12/each)

	// The best ridge falls with the error, so it is chosen again on the way.
	for _, until := range []float64{p.total / 8, p.total} {
		if ctx.Err() != nil || f.Late() || until < min(10, p.total) {
			continue
		}
		train := f.moments(ctx, p.best, p.train)
		p.ridge, _ = f.chooseRidge(train, f.moments(ctx, p.best, p.held))
		// Float32 serves if the ridge that hides its rounding costs next to nothing.
		safe := max(p.ridge, 1e-5*train.unitVariance())
		if u.radial() && train.meanSquare(f.roughMoments(ctx, p.best, p.train).solve(safe)) < 1.02*train.meanSquare(train.solve(p.ridge)) {
			p.ridge = safe
			runLBFGS(ctx, p, newMover(f, f.isa.Single, Net{Units: p.best}), f.roughMoments, 0.5, until)
		} else {
			runLBFGS(ctx, p, newMover(f, f.isa.Double, Net{Units: p.best}), f.moments, 1, until)
		}
	}
	return &Result{Net: Net{Units: p.best}, Steps: p.bestStep}
}

// unitsOf returns the size of one of L-BFGS's units in each element of the geometry, so
// that the loss curves about alike in all. The sharpness acts on every atom at once.
func (f *fitter) unitsOf(atoms, columns int) []float64 {
	units := slices.Concat(slices.Repeat(f.axes.mobility(columns), atoms), slices.Repeat([]float64{1}, atoms), []float64{10 / float64(atoms)})
	for i, u := range units {
		units[i] = math.Sqrt(u)
	}
	return units
}

// runLBFGS moves m's net until so much is spent, at a price for each step. Its
// variables are the changes in the geometry.
func runLBFGS[T simd.Float](ctx context.Context, p *projection, m *mover[T], gather func(context.Context, Units, Sample) *moments, price, until float64) {
	var (
		start, units = slices.Clone(m.net.geometry()), p.unitsOf(m.units, m.columns)
		at, gradient = []float64(nil), make([]float64, len(units))
		value        float64
		began        = p.steps
		repeats      int // of one point, at which a line search can stick for ever
	)
	// The value is the log of the penalised error, which has no scale for L-BFGS to depend on.
	evaluate := func(x []float64) float64 {
		if repeats++; slices.Equal(x, at) {
			return value
		}
		repeats = 0
		at, value, p.steps, p.spent = append(at[:0], x...), math.Inf(1), p.steps+1, p.spent+price
		for i, v := range x {
			m.net.geometry()[i] = start[i] + T(v*units[i])
		}
		n, ok := m.result()
		if !ok {
			return value
		}
		weights, bias := gather(ctx, n.Units, p.train).solve(p.ridge)
		convert(m.net.weights, weights)
		convert(m.net.bias, bias)
		m.loadAll()
		held := m.loss(ctx, p.held, false)
		if held < p.least {
			p.best, p.least, p.bestStep = n.Units, held, p.steps-1
		}
		loss := m.loss(ctx, p.train, true) + p.ridge*dot(weights, weights)/float64(m.outputs)
		convert(gradient, m.gradient.geometry())
		if floats.Mul(scaled(gradient, 1/loss), units); loss > 0 {
			value = math.Log(loss)
		}
		return value
	}
	problem := optimize.Problem{
		Func: evaluate,
		Grad: func(dst, x []float64) {
			evaluate(x)
			copy(dst, gradient)
		},
		Status: func() (optimize.Status, error) {
			p.progress(min(p.spent/p.total, 1))
			if patience := 20 + p.bestStep/2; p.spent >= until || repeats > 10 || p.Late() || p.steps > max(p.bestStep, began)+patience {
				return optimize.FunctionEvaluationLimit, nil
			}
			return optimize.NotTerminated, ctx.Err()
		},
	}
	// However it ends, a failed line search included, the best point is kept.
	_, _ = optimize.Minimize(problem, make([]float64, len(units)), &optimize.Settings{Converger: optimize.NeverTerminate{}},
		&optimize.LBFGS{Store: 30, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.95}})
}
