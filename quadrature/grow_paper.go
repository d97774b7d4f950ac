package quadrature

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// byPaper serves the methods [UKQ], [EKQ] and [SIR].
func (g *grower) byPaper(ctx context.Context) (*model.Model, error) {
	atoms := g.Atoms
	if atoms == 0 {
		train, held := g.holdOut()
		var err error
		atoms, err = g.chooseSize(len(train), func(atoms int) (float64, error) {
			m, _, err := g.paperFit(ctx, train, atoms, 0.05)
			if err != nil {
				return 0, err
			}
			trial := Trial{Model: m}
			trial.Atoms, _ = m.Parts().Expansion.Atoms.Dims()
			trial.Loss, err = g.heldLoss(ctx, m, held)
			g.Trials = append(g.Trials, trial)
			return trial.Loss, err
		})
		if err != nil {
			return nil, err
		}
	}
	m, r, err := g.paperFit(ctx, seq.Range(0, g.problem.Data.Len()), atoms, 1)
	g.Path, g.Notes = r.Path, append(g.Notes, r.Notes...)
	return m, err
}

// paperFit fits the given rows. The paper's models have no bias, so the targets'
// means are taken off first, and become the biases.
func (g *grower) paperFit(ctx context.Context, rows []int, atoms int, share float64) (*model.Model, Report, error) {
	var weights []float64
	if all := g.problem.RowWeights(); all != nil {
		for _, row := range rows {
			weights = append(weights, all[row])
		}
	}
	y, means := make([][]float64, g.outputs), make([]float64, g.outputs)
	for o := range y {
		for _, row := range rows {
			y[o] = append(y[o], g.y[row*g.outputs+o])
		}
		means[o] = stat.Mean(y[o], weights)
		floats.AddConst(-means[o], y[o])
	}
	s := paperSettings{
		method: paperMethod(g.Method - UKQ), feature: g.feature, kernel: g.Kernel, atoms: atoms, rule: g.Rule, candidates: g.Candidates,
		width: g.ProposalWidth, radius: g.Radius, ridge: g.Ridge, noRefit: g.NoRefit, seed: g.Seed, threads: g.Threads, progress: g.next(share),
	}
	if g.parts.Task == model.Regress {
		s.radius /= g.parts.Target.Spread
	}
	e, path, notes, err := growByPaper(ctx, g.problem.X.Select(rows), y, weights, s)
	if err != nil {
		return nil, Report{}, err
	}
	for o, mean := range means {
		e.Outputs[o].Bias += mean
	}
	m, err := g.assemble(e, nil)
	return m, Report{Path: path, Notes: notes}, err
}
