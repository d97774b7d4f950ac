package greedy

import (
	"context"

	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A Space holds a target and the atoms chosen so far, and computes their embeddings
// at many points at once. It serves one search. [NewKernelSpace] and [NewDataSpace] make one.
type Space interface {
	// squaredNorm returns the target's, or NaN if that is not known.
	squaredNorm() float64
	// embed returns the embedding of each combination at the points.
	embed(ctx context.Context, points [][]float64, combinations []combination) ([]cplx.Vector, error)
	// evaluate is embed, with K(v, v) and t(v) as well.
	evaluate(ctx context.Context, points [][]float64, combinations []combination) (evaluation, error)
	// kernelRow returns K(v, atom) for every atom, and then K(v, v).
	kernelRow(ctx context.Context, v []float64) ([]complex128, error)
	// keepLast makes the point of the last kernelRow an atom.
	keepLast()
}

// A combination is weights on the atoms from first on.
type combination struct {
	first   int
	weights []complex128
}

// An evaluation holds values at some points.
type evaluation struct {
	diagonal   []float64
	target     []cplx.Vector // by component
	embeddings []cplx.Vector // by combination
}
