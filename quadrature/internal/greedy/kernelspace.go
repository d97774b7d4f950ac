package greedy

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// diagonalRounding is the share of the largest K(v, v) by which another may fall below 0.
const diagonalRounding = 1e-12

type kernelSpace struct {
	host   gram.Host
	target measure.Target
	norm2  float64
	atoms  [][]float64
	last   []float64
}

// NewKernelSpace returns the space of any target, which works from the kernel's values.
func NewKernelSpace(host gram.Host, target measure.Target) Space {
	s := &kernelSpace{host: host, target: target, norm2: math.NaN()}
	if target.SquaredNorm != nil {
		s.norm2 = target.SquaredNorm()
	}
	return s
}

func (s *kernelSpace) squaredNorm() float64 { return s.norm2 }

func (s *kernelSpace) keepLast() { s.atoms = append(s.atoms, s.last) }

func (s *kernelSpace) kernelRow(ctx context.Context, v []float64) ([]complex128, error) {
	s.last = v
	row := make([]complex128, len(s.atoms)+1)
	for l, atom := range append(s.atoms, v) {
		row[l] = s.target.Kernel.Eval(v, atom)
		if !cplx.Finite(row[l]) {
			return nil, measure.ErrNotFinite
		}
	}
	return row, ctx.Err()
}

func (s *kernelSpace) embed(
	ctx context.Context, points [][]float64, combinations []combination,
) ([]cplx.Vector, error) {
	var embeddings []cplx.Vector
	for len(combinations) > 0 {
		// Combinations of the same atoms are the components of one measure, and share the kernel's values.
		first := combinations[0]
		mu := &measure.Measure{Points: s.atoms[first.first:][:len(first.weights)]}
		for len(combinations) > 0 && combinations[0].first == first.first {
			mu.Weights = append(mu.Weights, combinations[0].weights)
			combinations = combinations[1:]
		}
		components, err := measure.Embed(ctx, s.host, s.target.Kernel, mu, points)
		if err != nil {
			return nil, err
		}
		embeddings = append(embeddings, components...)
	}
	return embeddings, nil
}

func (s *kernelSpace) evaluate(
	ctx context.Context, points [][]float64, combinations []combination,
) (evaluation, error) {
	embeddings, err := s.embed(ctx, points, combinations)
	if err != nil {
		return evaluation{}, err
	}
	diagonal, err := s.diagonalAt(ctx, points)
	if err != nil {
		return evaluation{}, err
	}
	target, err := s.targetAt(ctx, points)
	return evaluation{diagonal: diagonal, target: target, embeddings: embeddings}, err
}

func (s *kernelSpace) diagonalAt(ctx context.Context, points [][]float64) ([]float64, error) {
	values, err := measure.Tabulate(ctx, s.host, 1, points, func(v []float64) []complex128 {
		return []complex128{s.target.Kernel.Eval(v, v)}
	})
	if err != nil {
		return nil, err
	}
	diagonal := values[0].Re
	if slices.Min(diagonal) < -diagonalRounding*math.Abs(slices.Max(diagonal)) {
		return nil, diag.Errorf("the kernel is negative on its diagonal, so it is not positive semidefinite")
	}
	return diagonal, nil
}

func (s *kernelSpace) targetAt(ctx context.Context, points [][]float64) ([]cplx.Vector, error) {
	if s.target.Known != nil {
		return measure.Embed(ctx, s.host, s.target.Kernel, s.target.Known, points)
	}
	components := max(len(s.target.Embedding(points[0])), 1)
	return measure.Tabulate(ctx, s.host, components, points, s.target.Embedding)
}
