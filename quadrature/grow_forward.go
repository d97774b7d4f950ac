package quadrature

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/model"
)

// forward is the method [Forward].
func (g *grower) forward(ctx context.Context) (*model.Model, error) {
	p, err := g.poseForward()
	if err != nil {
		return nil, err
	}
	try := func(atoms int, effort, share float64) (*distil.Result, error) {
		r, err := p.Fit(ctx, atoms, effort, g.next(share))
		if err != nil {
			return nil, err
		}
		trial := Trial{Atoms: len(r.Path)}
		if trial.Model, err = g.assemble(r.Expansion(1), nil); err != nil {
			return nil, err
		}
		trial.Loss, err = g.heldLoss(ctx, trial.Model, p.Held.Rows)
		g.Trials = append(slices.DeleteFunc(g.Trials, func(t Trial) bool { return t.Atoms == trial.Atoms }), trial)
		return r, err
	}

	atoms := g.Atoms
	if atoms == 0 {
		atoms, err = g.chooseSize(len(p.Train.Rows), func(atoms int) (float64, error) {
			r, err := try(atoms, surveyEffort, 0.05)
			if err != nil {
				return 0, err
			}
			if r.Logits { // on separable classes the divergence falls for ever, by less than a row's worth
				return max(r.Loss, 1/float64(len(p.Held.Rows))), nil
			}
			return r.Loss, nil
		})
	}
	for _, smaller := range g.TrialSizes {
		if err == nil && !p.Late() {
			_, err = try(smaller, surveyEffort, 0.05)
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := try(atoms, 1, 0.95)
	if err != nil {
		return nil, err
	}
	if err := p.Finish(ctx, r, g.rng.Perm(g.problem.Data.Len())); err != nil {
		return nil, err
	}
	if g.Path = r.Path; g.feature == model.Section && r.Kernel.Rate() != g.Kernel.Rate() {
		g.note("fitted the rate, %.4g, on held-out rows; --keep-rate keeps it at %v", r.Kernel.Rate(), g.Kernel.Rate())
	}
	if p.Late() {
		g.warn(hurried)
	}
	var calibration *model.Calibration
	if k := g.outputs; r.Logits && !g.Balanced && len(g.ClassWeights) == 0 { // a softmax, pair by pair
		calibration = &model.Calibration{Sigmoids: slices.Repeat([]model.PairSigmoid{{A: -1}}, k*(k-1)/2)}
	}
	return g.assemble(r.Expansion(1), calibration)
}

func (g *grower) poseForward() (p *distil.Problem, err error) {
	x := g.problem.X
	if _, columns := x.Dims(); x.Sparse() && worthDense(rowsOf(x), columns) {
		if x, err = matrixOf(rowsOf(x), columns, true); err != nil {
			return nil, err
		}
	}
	sample := distil.Sample{X: x, Y: g.y, Weights: g.problem.RowWeights(), Outputs: g.outputs}
	p = &distil.Problem{
		Train: sample, Held: sample, Classes: g.outputs > 1, KeepWidth: g.KeepRate,
		Candidates: g.Candidates, Ridge: g.Ridge, Seed: g.Seed, Threads: g.Threads, Deadline: g.deadline,
	}
	p.Train.Rows, p.Held.Rows = g.holdOut()
	p.Pool, err = g.candidates(x, p.Train.Rows, distil.PoolSize(max(g.Atoms, 1024), g.Candidates))
	return p, err
}

// candidates returns training rows for sections. A neuron or a wave gets a random
// slope, at the kernel's scale, and passes through a random row.
func (g *grower) candidates(x *data.Matrix, rows []int, count int) (u distil.Units, err error) {
	u = distil.Units{Feature: g.feature, Kernel: g.Kernel}
	if g.feature == model.Section {
		u.Atoms = x.Select(rows[:min(count, len(rows))])
		return u, nil
	}
	if x.Sparse() {
		return u, fmt.Errorf("%s: a %v atom has a number for every column, which does not suit sparse rows; use --feature kernel", g.problem.Data.Name(), g.feature)
	}
	_, columns := x.Dims()
	pick := func() data.Row { return x.Row(rows[g.rng.IntN(len(rows))]) }
	draw := g.slopes(columns, pick)
	if g.feature == model.Fourier {
		frequency, err := Frequencies(g.Kernel, columns)
		if err != nil {
			return u, err
		}
		draw = func() []float64 { return frequency(g.rng) }
	}
	var values []float64
	for range count {
		slope, offset := draw(), 0.0
		for k, v := range pick().Values {
			offset -= slope[k] * v
		}
		values, u.Offsets = append(values, slope...), append(u.Offsets, offset)
	}
	u.Atoms, err = data.NewDense(count, columns, values)
	return u, err
}

// slopes draws normal slopes under which a neuron's argument differs by about 2 between two rows.
func (g *grower) slopes(columns int, pick func() data.Row) func() []float64 {
	const pairs = 500
	var square float64
	for range pairs {
		square += gram.Distance(pick(), pick(), false) / pairs
	}
	size := 1.0
	if square > 0 {
		size = 2 / math.Sqrt(square)
	}
	return func() []float64 {
		slope := make([]float64, columns)
		for k := range slope {
			slope[k] = size * g.rng.NormFloat64()
		}
		return slope
	}
}
