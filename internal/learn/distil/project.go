package distil

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// ProjectedRows is the number of rows on which least squares moves up to a thousand atoms.
const ProjectedRows = 30_000

// The budget of a projection at full effort.
const (
	projectionWork  = 1.8e12 // float32 multiplications
	projectionSteps = 300
	rowsPerAtom     = ProjectedRows / 1000
)

// A projection moves units to lower a squared error by L-BFGS, with the weights
// solved for at every step (variable projection; Golub and Pereyra, 1973). As
// they are then optimal, the gradient in the atoms is the one at fixed weights.
type projection struct {
	fitter         *fitter
	train, heldOut Sample
	ridge          float64

	// The units that did best on the held-out rows.
	best     Units
	bestLoss float64
	bestStep int

	steps         int
	spent, budget float64 // in float64 steps
}

// project returns the units, moved for as long as the held-out rows gain by it.
func (f *fitter) project(ctx context.Context, u Units) Units {
	const firstStage, fewestSteps = 1.0 / 8, 10
	p := &projection{
		fitter:   f,
		train:    f.rotated.train.first(max(ProjectedRows, rowsPerAtom*u.count())),
		heldOut:  f.rotated.heldOut.first(heldOutRows),
		best:     u,
		bestLoss: math.Inf(1),
	}
	p.budget = f.effort * min(projectionSteps, projectionWork/p.stepCost())

	// The best ridge falls with the error, so it is chosen again on the way.
	if firstStage*p.budget >= fewestSteps {
		p.stage(ctx, firstStage*p.budget)
	}
	p.stage(ctx, p.budget)
	return p.best
}

// stepCost estimates the multiplications of a float64 step, each of which counts as two in float32.
func (p *projection) stepCost() float64 {
	const mapCost = 60
	units, columns := p.best.Atoms.Dims()
	gradientCost := p.fitter.networkSpec(p.best).RowCost()
	momentsCost := float64(units * (units/2 + 2*columns + mapCost))
	return 2 * float64(len(p.train.Rows)) * (gradientCost + momentsCost)
}

// stage chooses a ridge and a precision, and moves the best units until so much is spent.
func (p *projection) stage(ctx context.Context, until float64) {
	const (
		float32Ridge = 1e-5 // of the units' variance, which hides the rounding
		harmless     = 1.02 // times the error
	)
	f := p.fitter
	if ctx.Err() != nil || f.problem.Late() {
		return
	}
	train := newMoments(ctx, f.host, p.best, p.train)
	p.ridge, _ = f.chooseRidge(train, newMoments(ctx, f.host, p.best, p.heldOut))

	if p.best.radial() {
		safeRidge := max(p.ridge, float32Ridge*train.unitVariance())
		roughError := train.meanSquare(roughMoments(ctx, f.host, p.best, p.train).solve(safeRidge))
		if roughError < harmless*train.meanSquare(train.solve(p.ridge)) {
			p.ridge = safeRidge
			newObjective(p, f.host.ISA.Single, roughMoments, 0.5).minimise(ctx, until)
			return
		}
	}
	newObjective(p, f.host.ISA.Double, newMoments, 1).minimise(ctx, until)
}

type momentsFunc func(context.Context, gram.Host, Units, Sample) *moments

// An objective is what L-BFGS minimises: the log of the penalised error, which has
// no scale for it to depend on. Its variables are the changes in the geometry.
type objective[T simd.Float] struct {
	projection *projection
	moving     movingNet[T]
	moments    momentsFunc
	price      float64 // of a step

	start  []T
	scales []float64 // of the variables

	// The last point that was evaluated.
	at       []float64
	value    float64
	gradient []float64
	repeats  int
}

func newObjective[T simd.Float](p *projection, ops *simd.Ops[T], moments momentsFunc, price float64) *objective[T] {
	f := p.fitter
	spec := f.networkSpec(p.best)
	spec.FixedWeights = true
	moving := newMovingNet(ops, f.host.Pool, spec, Net{Units: p.best})
	scales := variableScales(f.rotated.mobility(), spec.Units)
	return &objective[T]{
		projection: p,
		moving:     moving,
		moments:    moments,
		price:      price,
		start:      slices.Clone(moving.network.Parameters.Geometry),
		scales:     scales,
		gradient:   make([]float64, len(scales)),
	}
}

// variableScales returns a scale for each element of the geometry, under which the
// loss curves about alike in all.
func variableScales(mobility []float64, units int) []float64 {
	atoms := slices.Repeat(mobility, units)
	offsets := slices.Repeat([]float64{1}, units)
	sharpness := []float64{10 / float64(units)} // which acts on every atom at once
	scales := slices.Concat(atoms, offsets, sharpness)
	for i, squared := range scales {
		scales[i] = math.Sqrt(squared)
	}
	return scales
}

// minimise runs L-BFGS until so much is spent, or the held-out rows stop gaining.
func (o *objective[T]) minimise(ctx context.Context, until float64) {
	const (
		leastPatience = 20 // steps
		mostRepeats   = 10 // of one point, at which a line search can stick for ever
	)
	p := o.projection
	firstStep := p.steps
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			o.evaluate(ctx, x)
			return o.value
		},
		Grad: func(dst, x []float64) {
			o.evaluate(ctx, x)
			copy(dst, o.gradient)
		},
		Status: func() (optimize.Status, error) {
			p.fitter.meter.Set(p.spent / p.budget)
			stalled := p.steps > max(p.bestStep, firstStep)+leastPatience+p.bestStep/2
			if p.spent >= until || stalled || o.repeats > mostRepeats || p.fitter.problem.Late() {
				return optimize.FunctionEvaluationLimit, nil
			}
			return optimize.NotTerminated, ctx.Err()
		},
	}
	settings := &optimize.Settings{Converger: optimize.NeverTerminate{}}
	method := &optimize.LBFGS{
		Store:        30,
		Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.95},
	}
	// However it ends, a failed line search included, the projection has kept the best point.
	_, _ = optimize.Minimize(problem, make([]float64, len(o.scales)), settings, method)
}

// evaluate sets the value and the gradient at x, and keeps the units if they are the best so far.
func (o *objective[T]) evaluate(ctx context.Context, x []float64) {
	if slices.Equal(x, o.at) {
		o.repeats++
		return
	}
	o.repeats = 0
	o.at = append(o.at[:0], x...)
	o.value = math.Inf(1)
	p, network := o.projection, o.moving.network
	p.steps++
	p.spent += o.price

	for i, v := range x {
		network.Parameters.Geometry[i] = o.start[i] + T(v*o.scales[i])
	}
	n, finite := o.moving.net()
	if !finite {
		return
	}
	weights, bias := o.moments(ctx, p.fitter.host, n.Units, p.train).solve(p.ridge)
	convert(network.Parameters.Weights, weights)
	convert(network.Parameters.Bias, bias)
	network.Load()

	if loss := network.Loss(ctx, p.heldOut.forEngine()); loss < p.bestLoss {
		p.best = n.Units
		p.bestLoss = loss
		p.bestStep = p.steps - 1
	}
	penalty := p.ridge * dot(weights, weights) / float64(p.train.Outputs)
	loss := network.LossAndGradient(ctx, p.train.forEngine()) + penalty
	if loss > 0 {
		o.value = math.Log(loss)
	}
	convert(o.gradient, network.Gradient.Geometry)
	floats.Scale(1/loss, o.gradient)
	floats.Mul(o.gradient, o.scales)
}
