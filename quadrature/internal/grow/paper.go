package grow

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/paper"
)

// PaperSettings are those of quadrature.Settings that only [ByPaper] reads.
type PaperSettings struct {
	Method        paper.Method
	Rule          *greedy.Rule
	ProposalWidth float64
	Radius        float64
	NoRefit       bool
}

// ByPaper places the atoms by one of the paper's methods.
func ByPaper(ctx context.Context, d *data.Dataset, s Settings, own PaperSettings) (Result, error) {
	g, err := newGrower(d, s)
	if err != nil {
		return Result{}, err
	}
	atoms := s.Atoms
	if atoms == 0 {
		atoms, err = g.choosePaperSize(ctx, own)
		if err != nil {
			return Result{}, err
		}
	}
	fitted, err := g.fitPaper(ctx, seq.Range(0, g.problem.Data.Len()), g.paperSettings(own, atoms, 1))
	if err != nil {
		return Result{}, err
	}
	m, err := g.newModel(fitted.Expansion, nil)
	if err != nil {
		return Result{}, err
	}
	g.notes.Add(fitted.Notes...)
	return g.result(ctx, m, fitted.Path)
}

func (g *grower) choosePaperSize(ctx context.Context, own PaperSettings) (int, error) {
	train, heldOut := g.holdOut()
	return g.chooseSize(len(train), func(atoms int) (float64, error) {
		fitted, err := g.fitPaper(ctx, train, g.paperSettings(own, atoms, trialShare))
		if err != nil {
			return 0, err
		}
		m, err := g.newModel(fitted.Expansion, nil)
		if err != nil {
			return 0, err
		}
		latest, err := g.newTrial(ctx, m, heldOut)
		if err != nil {
			return 0, err
		}
		g.trials = append(g.trials, latest)
		return latest.Loss, nil
	})
}

// paperSettings returns those of one fit, which takes a share of the remaining progress.
func (g *grower) paperSettings(own PaperSettings, atoms int, share float64) paper.Settings {
	s := g.settings
	radius := own.Radius
	if g.problem.Task == model.Regress {
		radius /= g.scaler.Spread
	}
	return paper.Settings{
		Method:        own.Method,
		Feature:       s.Feature,
		Kernel:        g.kernel,
		Atoms:         atoms,
		Rule:          own.Rule,
		Candidates:    s.Candidates,
		ProposalWidth: own.ProposalWidth,
		Radius:        radius,
		Ridge:         s.Ridge,
		NoRefit:       own.NoRefit,
		Seed:          s.Problem.Seed,
		Threads:       s.Threads,
		Progress:      s.Progress.PartOfRest(share),
	}
}

// fitPaper fits the given rows. The paper's models have no bias, so the targets'
// means are taken off first, and become the biases.
func (g *grower) fitPaper(ctx context.Context, rows []int, s paper.Settings) (paper.Result, error) {
	if err := g.budget.Allow(s.Footprint(g.shape()), s.Atoms); err != nil {
		return paper.Result{}, err
	}
	weights := g.weightsOf(rows)
	y := make([][]float64, g.outputs)
	means := make([]float64, g.outputs)
	for o := range y {
		y[o] = make([]float64, len(rows))
		for i, row := range rows {
			y[o][i] = g.y[row*g.outputs+o]
		}
		means[o] = stat.Mean(y[o], weights)
		floats.AddConst(-means[o], y[o])
	}
	fitted, err := paper.Fit(ctx, g.problem.X.Select(rows), y, weights, s)
	if err != nil {
		return paper.Result{}, err
	}
	for o, mean := range means {
		fitted.Expansion.Outputs[o].Bias += mean
	}
	return fitted, nil
}
