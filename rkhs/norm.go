package rkhs

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
)

// ExpansionNorm returns the norm of sum_i weights[i] K(., x_i), whose square is
// sum_ij weights[i] weights[j] K(x_i, x_j). It uses every core.
func (s *Space) ExpansionNorm(ctx context.Context, x *data.Matrix, weights []float64) (Number, error) {
	n, dim := x.Dims()
	if n != len(weights) || dim != s.settings.Dim {
		return Number{}, s.errorf("%d weights in %d dimensions need as many rows and columns, not %d by %d",
			len(weights), s.settings.Dim, n, dim)
	}
	size := floats.Norm(weights, math.Inf(1))
	if !number.AllFinite(weights...) {
		return Number{}, s.errorf("the weights must be finite")
	}
	if size == 0 {
		return Number{Log: logZero}, nil
	}
	unit := make([]float64, n)
	for i, w := range weights {
		unit[i] = w / size
	}

	pairs, finish, err := s.evaluation()
	if err != nil {
		return Number{}, err
	}
	host, err := gram.NewHost(0)
	if err != nil {
		return Number{}, err
	}
	sums := make([]float64, n)
	diagonal := make([]float64, n)
	points := gram.Points{X: x}
	err = host.Operator(gram.Map{Kernel: pairs}, points).Stream(ctx, points, func(from, to int, block []float64) {
		finish(block)
		for i := from; i < to; i++ {
			row := block[(i-from)*n:][:n]
			sums[i] = unit[i] * floats.Dot(unit, row)
			diagonal[i] = row[i]
		}
	})
	if err != nil {
		return Number{}, err
	}
	square := floats.Sum(sums)
	underflows := slices.Max(diagonal) == 0 && s.Atom().Log != logZero
	if underflows || !number.Finite(square) {
		return Number{}, s.errorf("its values on these rows are beyond float64").
			Advise("scale the rows to a largest length of 1").
			Advise("lower the %v", diag.Depth)
	}
	return Number{Log: math.Log(size) + (math.Log(max(square, 0))+s.logRawFactor())/2}, nil
}

// evaluation returns a kernel to compute for each pair of rows, and a function
// that turns a block of its values into those of the normalised kernel.
func (s *Space) evaluation() (pairs kernel.Kernel, finish func(block []float64), err error) {
	if s.settings.Base == nil {
		return s.kernel, func([]float64) {}, nil
	}
	layers, err := s.kernel.WithRate(1)
	if err != nil {
		return pairs, nil, err
	}
	pairs, err = s.kernel.WithDepth(0)
	return pairs, func(block []float64) {
		for i, t := range block {
			var base float64
			for _, c := range slices.Backward(s.settings.Base) {
				base = base*t + c
			}
			block[i] = layers.At(base)
		}
	}, err
}
