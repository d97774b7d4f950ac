package distil

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
)

// A rotation is a problem's rows and candidates along their principal axes, or under its
// layer, or as they are where neither serves.
type rotation struct {
	axes           *axes  // may be nil
	layer          *Layer // likewise
	train, heldOut Sample
	pool           Units
}

func rotate(ctx context.Context, host gram.Host, p *Problem) (*rotation, error) {
	if p.Layer != nil {
		return underLayer(host, p, startingLayer(ctx, host, p)), ctx.Err()
	}
	r := &rotation{axes: findAxes(ctx, host, p.Train, p.Pool, p.Seed), train: p.Train, heldOut: p.HeldOut, pool: p.Pool}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.axes == nil {
		return r, nil
	}
	x, err := r.axes.coordinates(ctx, p.Train.X, r.axes.hasResidual)
	if err != nil {
		return nil, err
	}
	r.train.X, r.heldOut.X = x, x
	r.pool.Atoms, err = r.axes.coordinates(ctx, p.Pool.Atoms, false)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// underLayer returns the points of a problem's rows and candidates.
func underLayer(host gram.Host, p *Problem, l *Layer) *rotation {
	r := &rotation{layer: l, train: p.Train, heldOut: p.HeldOut, pool: p.Pool}
	n, _ := p.Train.X.Dims()
	r.train.X = l.points(host, p.Train.X, seq.Range(0, n))
	r.heldOut.X = r.train.X
	r.pool.Atoms = l.points(host, p.Pool.Atoms, seq.Range(0, p.Pool.count()))
	return r
}

// restore returns a net in the problem's own coordinates.
func (r *rotation) restore(n Net) (Net, error) {
	if r.axes == nil {
		return n, nil
	}
	var err error
	n.Units.Atoms, err = r.axes.restore(n.Units.Atoms)
	return n, err
}

// mobility returns the factor on an atom's step in each coordinate. It is larger
// where the rows vary less, as the loss then curves less.
func (r *rotation) mobility() []float64 {
	const damping = 0.1
	_, columns := r.train.X.Dims()
	if r.axes == nil {
		return slices.Repeat([]float64{1}, columns)
	}
	factors := make([]float64, columns) // an atom's residual stays at 0
	mean := number.Sum(r.axes.variances) / float64(len(r.axes.variances))
	for k, variance := range r.axes.variances {
		factors[k] = 1 / (max(variance, 0)/mean + damping)
	}
	return factors
}
