package grow

import (
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const numberBytes = 8

// reserveRows counts the memory of the rows' targets, and of the lists that group and order them.
func (g *grower) reserveRows() error {
	const listBytes = 120 // for each row
	g.budget = trial.NewBudget(g.settings.Memory)
	g.budget.Hold(float64(g.problem.Data.Len()) * float64(listBytes+numberBytes*max(len(g.problem.Labels), 1)))
	return g.budget.Allow(0, 0)
}

// shape returns the size of the problem, with its rows as they are stored.
func (g *grower) shape() distil.Shape {
	x := g.problem.X
	n, columns := x.Dims()
	return distil.Shape{
		Rows:       n,
		Columns:    columns,
		Outputs:    g.outputs,
		Sparse:     x.Sparse(),
		Entries:    float64(rows.Entries(x)) / float64(n),
		Candidates: g.settings.Candidates,
	}
}

// reserveForward counts the memory of dense rows for sparse ones, if that is how they
// are fitted, and sees that the first fit has its own.
func (g *grower) reserveForward(dense bool, pool int) error {
	shape := g.shape()
	shape.Pool = pool
	if dense && shape.Sparse {
		shape.Sparse = false
		g.budget.Hold(float64(shape.Rows) * shape.RowBytes())
	}
	g.forwardShape = shape
	return g.allowForward(max(g.settings.Atoms, 1))
}

// allowForward refuses a size that would take too much memory.
func (g *grower) allowForward(atoms int) error {
	return g.budget.Allow(g.forwardShape.Footprint(atoms), atoms)
}
