package distil

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/engine/gram"
)

const (
	// The sizes of a step at full pace.
	atomStep      = 0.07   // of the root mean square of the atoms' coordinates
	layerStep     = 0.04   // of the same, for the points
	logitStep     = 0.005  // of a weight
	outputStep    = 0.0015 // likewise, under a squared error on targets of spread 1
	sharpnessStep = 0.003

	momentumDecay = 0.9
	squareDecay   = 0.99
)

// adam is the optimiser of Kingma and Ba (2015). It keeps one mean square of the
// gradient for each block of parameters, so that a step keeps its direction within it.
type adam struct {
	host     gram.Host
	moving   movingNet[float32]
	momentum gram.Parameters[float32]
	steps    int

	atomSquares     []meanSquare
	sharpnessSquare meanSquare
	weightSquare    meanSquare

	atomStep, weightStep float64
	mobility             []float32 // the factor on an atom's step in each coordinate
	whitening            whitening
	layer                *movingLayer // may be nil
}

func (f *fitter) newAdam(n Net) *adam {
	spec := f.networkSpec(n.Units)
	moving := newMovingNet(f.host.ISA.Single, f.host.Pool, spec, n)
	atoms := moving.network.Parameters.Atoms
	mobility := make([]float32, len(spec.Centre))
	convert(mobility, f.rotated.mobility())
	spread := math.Sqrt(float64(dot(atoms, atoms)) / float64(len(atoms)))
	a := &adam{
		host:        f.host,
		moving:      moving,
		momentum:    gram.NewParameters[float32](spec),
		atomSquares: make([]meanSquare, spec.Units),
		atomStep:    atomStep * spread,
		weightStep:  outputStep,
		mobility:    mobility,
		whitening:   newWhitening(f.host, spec.Units, spec.Outputs),
	}
	if spec.Softmax {
		a.weightStep = logitStep
	}
	if start := f.rotated.layer; start != nil {
		a.layer = newMovingLayer(start, f.problem.Train, layerStep*spread/spec.Scale)
	}
	return a
}

// points returns a sample as the units see it.
func (a *adam) points(s Sample) Sample {
	if a.layer == nil {
		return s
	}
	return a.layer.sample(a.host, s)
}

// loss returns the net's on a sample.
func (a *adam) loss(ctx context.Context, s Sample) float64 {
	return a.moving.network.Loss(ctx, a.points(s).forEngine())
}

// A meanSquare is the running mean square of a block of the gradient.
type meanSquare float32

// update takes in the latest mean square, and returns the rate that makes a step of the given size.
func (s *meanSquare) update(latest float32, size float64) (rate float32) {
	const tiny = 1e-12
	*s += (1 - squareDecay) * (meanSquare(latest) - *s)
	return float32(size / (math.Sqrt(float64(*s)) + tiny))
}

// withGradient returns a momentum that has taken in the latest gradient.
func withGradient(momentum, gradient float32) float32 {
	return momentum + (1-momentumDecay)*(gradient-momentum)
}

// step moves the net down the gradient on a batch, at a share of the full pace.
func (a *adam) step(ctx context.Context, batch Sample, pace float64) {
	network := a.moving.network
	network.LossAndGradient(ctx, a.points(batch).forEngine())

	// Both running means start at zero, which this corrects for.
	a.steps++
	pace *= math.Sqrt(1-math.Pow(squareDecay, float64(a.steps))) / (1 - math.Pow(momentumDecay, float64(a.steps)))

	if a.layer != nil {
		byPoint := make([]float64, len(batch.Rows)*len(a.layer.Shift))
		network.RowGradient(ctx, byPoint)
		a.layer.setGradient(batch, byPoint)
		a.layer.step(pace)
	}
	a.stepSharpness(pace)
	a.stepWeights(ctx, pace)
	network.MoveUnits(ctx, func(unit int) { a.stepUnit(unit, pace) })
}

func (a *adam) stepSharpness(pace float64) {
	network := a.moving.network
	gradient := network.Gradient.Sharpness[0]
	rate := a.sharpnessSquare.update(gradient*gradient, pace*sharpnessStep)
	a.momentum.Sharpness[0] = withGradient(a.momentum.Sharpness[0], gradient)
	network.Parameters.Sharpness[0] -= rate * a.momentum.Sharpness[0]
}

// stepUnit moves the atom and the offset of unit j.
func (a *adam) stepUnit(j int, pace float64) {
	network, columns := a.moving.network, len(a.mobility)
	atom := network.Parameters.Atoms[j*columns:][:columns]
	gradient := network.Gradient.Atoms[j*columns:][:columns]
	momentum := a.momentum.Atoms[j*columns:][:columns]

	var squaredLength float32
	for k, g := range gradient {
		squaredLength += g * g * a.mobility[k]
	}
	rate := a.atomSquares[j].update(squaredLength/float32(columns), pace*a.atomStep)
	for k, g := range gradient {
		momentum[k] = withGradient(momentum[k], g)
		atom[k] -= rate * momentum[k] * a.mobility[k]
	}
	a.momentum.Offsets[j] = withGradient(a.momentum.Offsets[j], network.Gradient.Offsets[j])
	network.Parameters.Offsets[j] -= rate * a.momentum.Offsets[j]
}
