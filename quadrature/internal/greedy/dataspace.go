package greedy

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

type dataSpace struct {
	ops       *simd.Ops[float64]
	design    Design
	shares    []float64     // of the rows, which sum to 1
	responses []cplx.Vector // times the shares
	norm2     float64       // of the responses
	columns   []cplx.Vector // each atom's feature at the rows
	last      cplx.Vector
}

// NewDataSpace returns the space of the responses y, by component, under the unitary
// kernel of a design whose rows have the given shares. It works with functions on
// the rows, so a candidate costs one pass over them however many atoms there are.
func NewDataSpace(host gram.Host, design Design, y [][]complex128, shares []float64) Space {
	s := &dataSpace{ops: host.ISA.Double, design: design, shares: shares}
	for _, response := range y {
		s.responses = append(s.responses, s.timesShares(cplx.VectorOf(response)))
		for i, z := range response {
			s.norm2 += shares[i] * cplx.Abs2(z)
		}
	}
	return s
}

// timesShares multiplies f by the shares, in place.
func (s *dataSpace) timesShares(f cplx.Vector) cplx.Vector {
	for _, part := range f.Parts() {
		floats.Mul(part[:len(s.shares)], s.shares)
	}
	return f
}

// networks returns the values of each combination at the rows, times the shares.
func (s *dataSpace) networks(combinations []combination) []cplx.Vector {
	var networks []cplx.Vector
	for _, c := range combinations {
		f := cplx.NewVector(len(s.shares))
		f.AddCombination(s.ops, s.columns[c.first:], c.weights)
		networks = append(networks, s.timesShares(f))
	}
	return networks
}

func (s *dataSpace) squaredNorm() float64 { return s.norm2 }

func (s *dataSpace) keepLast() { s.columns = append(s.columns, s.last) }

func (s *dataSpace) kernelRow(ctx context.Context, v []float64) ([]complex128, error) {
	column, err := s.design.column(ctx, v)
	if err != nil {
		return nil, err
	}
	s.last = column
	weighted := s.timesShares(column.Clone())
	var row []complex128
	for _, other := range s.columns {
		row = append(row, weighted.Dot(other))
	}
	return append(row, weighted.Dot(column)), nil
}

func (s *dataSpace) embed(ctx context.Context, points [][]float64, combinations []combination) ([]cplx.Vector, error) {
	embeddings, _, err := s.design.correlate(ctx, points, s.networks(combinations), nil)
	return embeddings, err
}

func (s *dataSpace) evaluate(ctx context.Context, points [][]float64, combinations []combination) (evaluation, error) {
	functions := append(s.networks(combinations), s.responses...)
	sums, diagonal, err := s.design.correlate(ctx, points, functions, s.shares)
	if err != nil {
		return evaluation{}, err
	}
	n := len(combinations)
	return evaluation{diagonal: diagonal, target: sums[n:], embeddings: slices.Clip(sums[:n])}, nil
}
