package compress

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// If the full model has a projection, the small one learns a layer of its own together with its atoms. It
// starts from the first expansion's, which is the heaviest of a blend, and follows the whole blend.

// layeredProblem returns a problem without its targets: the given rows and then crossed ones, as a layer's inputs.
func (c *compressor) layeredProblem(
	ctx context.Context, given *data.Matrix, order, classes []int,
) (*distil.Problem, error) {
	start := c.full.Parts().Expansion.Projection
	points := projected(start, given)
	crossed, err := c.crossedRows(ctx, given, points, order, classes)
	if err != nil {
		return nil, err
	}
	// Under a learned layer, plain Gaussians follow a model as closely as deeper kernels, and are quicker.
	k, err := kernel.Parse("gaussian")
	if err != nil {
		return nil, err
	}
	k, err = k.WithRate(problem.DefaultRate(k, points, c.settings.Seed))
	if err != nil {
		return nil, err
	}
	_, features := given.Dims()
	c.encoded = rows.Stack(features, given.Sparse(), given, crossed)
	inputs := c.basis.apply(c.encoded)
	return &distil.Problem{
		Train: distil.Sample{X: inputs},
		Layer: c.basis.mapOf(start),
		Pool:  distil.Units{Kernel: k, Atoms: inputs.Select(order[:min(len(order), distil.MaxCandidates)])},
	}, nil
}

// projected returns x under a projection.
func projected(p *model.Projection, x *data.Matrix) *data.Matrix {
	n, _ := x.Dims()
	return p.Select(x, seq.Range(0, n))
}
