package compress

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A small model keeps the projection of the full model's first expansion, which is the
// heaviest of a blend. Its atoms lie among the projected rows, and follow the whole blend.

// points returns encoded rows in the space of the small model's atoms.
func (c *compressor) points(x *data.Matrix) *data.Matrix {
	return projected(c.full.Parts().Expansion.Projection, x)
}

// projected returns x under a projection, which may be nil.
func projected(p *model.Projection, x *data.Matrix) *data.Matrix {
	if p == nil {
		return x
	}
	n, _ := x.Dims()
	return p.Select(x, seq.Range(0, n))
}

// projectedCandidates returns some of the points, in the given order. Few atoms
// follow a function best where they are smooth, so a kernel with a kink gives way.
func (c *compressor) projectedCandidates(points *data.Matrix, order []int) (distil.Units, error) {
	u := distil.Units{
		Kernel: c.full.Parts().Expansion.Kernel,
		Atoms:  points.Select(order[:min(len(order), distil.MaxCandidates)]),
	}
	if u.Kernel.Base() == kernel.Gaussian || c.settings.KeepRate {
		return u, nil
	}
	smooth, err := kernel.Parse("gaussian,depth=2")
	if err != nil {
		return u, err
	}
	u.Kernel, err = smooth.WithRate(problem.DefaultRate(smooth, u.Atoms, c.settings.Seed))
	return u, err
}
