package paper

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/closedform"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// ekqProblem is greedy quadrature of the ridge fit. Its kernel on the points calls two
// of them close if their features are close on the rows.
func (f *fitter) ekqProblem(ctx context.Context) (greedyProblem, error) {
	var ridge ridgeFit
	var err error
	if f.settings.Feature.IsNeuron() {
		ridge, err = f.ridgeOfNeurons(ctx, f.sample.slopeWidth())
	} else {
		ridge, err = f.ridgeUnder(ctx, f.settings.Kernel)
	}
	if err != nil {
		return greedyProblem{}, err
	}
	fit, err := ridge.asMeasure()
	if err != nil {
		return greedyProblem{}, err
	}

	problem := greedyProblem{centred: f.settings.Feature != model.Section}
	var target measure.Target
	switch f.settings.Feature {
	case model.Section:
		lookUp := func(v, w []float64) complex128 { return complex(ridge.matrix[int(v[0])][int(w[0])], 0) }
		target = fit.AsTarget(measure.Func(lookUp))
	case model.Fourier:
		target, problem.proposal, err = f.ekqWaves(fit)
	default:
		target, problem.proposal, err = f.ekqNeurons(fit)
	}
	target.SquaredNorm = nil // it is costly, and serves only for bounds
	problem.newSpace = func(int) greedy.Space { return greedy.NewKernelSpace(f.host, target) }
	return problem, err
}

// ekqScales returns a column's typical standard deviation, and the factor by which
// EKQ widens both that and its proposal, so as to cover the tails.
func (f *fitter) ekqScales() (spread, widening float64) {
	dim := float64(f.sample.dim())
	return math.Sqrt(f.sample.variance / dim), math.Sqrt(1 + 2/dim)
}

func (f *fitter) ekqWaves(fit *measure.Measure) (measure.Target, random.Proposal, error) {
	spread, widening := f.ekqScales()
	k, err := kernel.Kernel{}.WithRate(spread * widening * spread * widening / 2)
	if err != nil {
		return measure.Target{}, nil, err
	}
	spectrumWidth := math.Sqrt(2 * f.sample.rate)
	target, err := closedform.WaveTarget(fit, 1/spectrumWidth, k)
	return target, random.Normal(f.sample.dim(), cmp.Or(f.settings.ProposalWidth, widening*spectrumWidth)), err
}

func (f *fitter) ekqNeurons(fit *measure.Measure) (measure.Target, random.Proposal, error) {
	spread, widening := f.ekqScales()
	slopeWidth := f.sample.slopeWidth()
	proposal := func(rng *rand.Rand) []float64 { return f.sample.neuronNearRow(rng, widening*slopeWidth) }
	if f.settings.ProposalWidth > 0 {
		proposal = random.Normal(f.sample.dim()+1, f.settings.ProposalWidth)
	}
	target, err := closedform.NeuronTarget(fit, slopeWidth, 1/(spread*widening), 1)
	return target, proposal, err
}
