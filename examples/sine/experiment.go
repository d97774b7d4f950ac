package main

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

const (
	rows     = 100 // for training, and as many for testing
	noise    = 0.1
	draws    = 500 // UKQ's candidates a step
	radius   = 5
	ridge    = 1e-5
	poolSize = 10000 // SIR's

	// lastSloped ends the fit of a slope, since larger networks sit on the noise.
	lastSloped = 16

	neuron = quadrature.Neuron(model.GaussianDerivative)
)

const (
	ukq = iota
	ukqRefit
	sir
	sirRefit
)

const (
	testRMSE = iota
	largestError
	cleanRMSE
)

var (
	methodNames = [...]string{ukq: "UKQ", ukqRefit: "UKQ, refit", sir: "SIR", sirRefit: "SIR, refit"}
	scoreNames  = [...]string{testRMSE: "Test RMSE", largestError: "Largest test error", cleanRMSE: "RMSE against the sine without noise"}
)

type experiment struct {
	seeds int
	width float64 // of the proposal
	sizes []int
}

type results struct {
	experiment
	// errors has those of every seed, by method, score and size.
	errors    map[[3]int][]float64
	effective []float64
}

func sample(rng *rand.Rand) (x [][]float64, y []float64) {
	for range rows {
		at := 2*rng.Float64() - 1
		x, y = append(x, []float64{at}), append(y, math.Sin(2*math.Pi*at)+noise*rng.NormFloat64())
	}
	return x, y
}

func (e experiment) run(ctx context.Context) (*results, error) {
	r := &results{experiment: e, errors: map[[3]int][]float64{}}
	for seed := range uint64(e.seeds) {
		if err := r.add(ctx, seed+1); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// add runs every method at every size, on one seed's data.
func (r *results) add(ctx context.Context, seed uint64) error {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, y := sample(rng)
	testX, testY := sample(rng)
	target, err := quadrature.DataTarget(neuron, x, y)
	if err != nil {
		return err
	}
	pool, err := ridgeletPool(ctx, x, y, r.width, rng.Uint64())
	if err != nil {
		return err
	}
	r.effective = append(r.effective, pool.EffectiveSize())

	for _, atoms := range r.sizes {
		greedy, err := quadrature.Greedy(ctx, target, quadrature.GreedySettings{
			Rule: quadrature.EqualWeights, Steps: atoms, Radius: radius, Proposal: quadrature.Normal(2, r.width), Draws: draws, Seed: seed,
		})
		if err != nil {
			return err
		}
		distinct, err := quadrature.Resample(pool, atoms, false, seed)
		if err != nil {
			return err
		}
		networks, errs := [len(methodNames)]*quadrature.Measure{ukq: greedy.Measure}, [len(methodNames)]error{}
		networks[ukqRefit], errs[ukqRefit] = quadrature.Refit(ctx, target, greedy.Measure.Points(), ridge)
		networks[sir], errs[sir] = quadrature.Resample(pool, atoms, true, seed)
		networks[sirRefit], errs[sirRefit] = quadrature.Refit(ctx, target, distinct.Points(), ridge)
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		for method, network := range networks {
			for score, value := range scores(network, testX, testY) {
				key := [3]int{method, score, atoms}
				r.errors[key] = append(r.errors[key], value)
			}
		}
	}
	return nil
}

// ridgeletPool samples the data's ridgelet transform. Each row stands for an equal part of [-1, 1].
func ridgeletPool(ctx context.Context, x [][]float64, y []float64, width float64, seed uint64) (*quadrature.Measure, error) {
	f, err := quadrature.NewMeasure(x, floats.ScaleTo(make([]float64, rows), 2.0/rows, y))
	if err != nil {
		return nil, err
	}
	density, err := quadrature.Ridgelet(f, 0)
	if err != nil {
		return nil, err
	}
	return density.Sample(ctx, 2, width, poolSize, seed)
}

func scores(network *quadrature.Measure, x [][]float64, y []float64) [len(scoreNames)]float64 {
	predicted, clean := make([]float64, rows), make([]float64, rows)
	for i, at := range x {
		predicted[i], clean[i] = real(network.Eval(neuron, at)[0]), math.Sin(2*math.Pi*at[0])
	}
	return [...]float64{
		testRMSE:     floats.Distance(predicted, y, 2) / math.Sqrt(rows),
		largestError: floats.Distance(predicted, y, math.Inf(1)),
		cleanRMSE:    floats.Distance(predicted, clean, 2) / math.Sqrt(rows),
	}
}

// quantiles returns one over the seeds, for each size.
func (r *results) quantiles(method, score int, share float64) (quantiles []float64) {
	for _, atoms := range r.sizes {
		sorted := slices.Sorted(slices.Values(r.errors[[3]int{method, score, atoms}]))
		at := share * float64(len(sorted)-1)
		below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
		quantiles = append(quantiles, below+(at-math.Floor(at))*(above-below))
	}
	return quantiles
}

// slope fits a line to the errors against the sizes, on log axes.
func (r *results) slope(errors []float64) float64 {
	var x, y []float64
	for at, atoms := range r.sizes {
		if atoms <= lastSloped {
			x, y = append(x, math.Log(float64(atoms))), append(y, math.Log(errors[at]))
		}
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}
