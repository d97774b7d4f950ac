package quadrature

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/norms"
	"github.com/kernwright/kernwright/quadrature/internal/paper"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// This file serves Compress and Grow until they call the internal packages themselves.

var (
	newRand      = random.New
	expansionMMD = norms.MMD
	fitByPaper   = paper.Fit
)

type paperMethod = paper.Method

type paperSettings struct {
	method               paperMethod
	feature              model.Feature
	kernel               kernel.Kernel
	atoms, candidates    int
	rule                 *Rule
	width, radius, ridge float64
	noRefit              bool
	seed                 uint64
	threads              int
	progress             func(done float64)
}

func growByPaper(
	ctx context.Context, x *data.Matrix, y [][]float64, weights []float64, s paperSettings,
) (model.Expansion, []float64, diag.Notes, error) {
	r, err := fitByPaper(ctx, x, y, weights, paper.Settings{
		Method: s.method, Feature: s.feature, Kernel: s.kernel, Atoms: s.atoms, Rule: s.rule,
		Candidates: s.candidates, ProposalWidth: s.width, Radius: s.radius, Ridge: s.ridge, NoRefit: s.noRefit,
		Seed: s.seed, Threads: s.threads, Progress: progress.New(s.progress),
	})
	return r.Expansion, r.Path, r.Notes, err
}
