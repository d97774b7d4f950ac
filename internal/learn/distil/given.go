package distil

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A LeastSquares is the problem of weighting units that were chosen elsewhere.
// Weights go by unit, and then by output.
type LeastSquares struct{ m *moments }

// NewLeastSquares takes one pass over the rows.
func NewLeastSquares(ctx context.Context, u Units, s Sample, threads int) (LeastSquares, error) {
	isa, err := simd.Current()
	if err != nil {
		return LeastSquares{}, err
	}
	m := (&fitter{isa: isa, threads: par.New(threads)}).moments(ctx, u, s)
	if err = ctx.Err(); err == nil && m.overflows() {
		err = errOverflow
	}
	return LeastSquares{m}, err
}

// RMSE returns the root mean square error, over rows and outputs, of weights
// without a bias. They may stop short of the last units.
func (l LeastSquares) RMSE(weights []float64) float64 {
	all := make([]float64, l.m.units*l.m.outputs)
	copy(all, weights)
	return math.Sqrt(l.m.meanSquare(all, make([]float64, l.m.outputs)))
}

// Solve minimises the mean squared error plus ridge times the squared weights.
// The path holds the error of that fit on the first unit, the first two, and so on.
func (l LeastSquares) Solve(ctx context.Context, ridge float64) (weights, bias, path []float64, err error) {
	m, k := l.m, l.m.outputs
	c, penalised := &factor{moments: m, ridge: ridge}, m.variance(m.units, m.units+k)
	weights, bias = make([]float64, m.units*k), append(bias, m.mean[m.units:]...)
	change := make([]float64, m.units) // of the weights, for each unit of a new pivot's target
	for j := 0; j < m.units && ctx.Err() == nil; j++ {
		if line := c.eliminate(j, j/simd.Strip*simd.Strip); line != nil {
			change[j] = 1 / line[j]
			for at := len(c.pivots) - 2; at >= 0; at-- {
				i := c.pivots[at]
				change[i] = -floats.Dot(change[i+1:j+1], c.lines[at][i+1:j+1]) / c.lines[at][i]
			}
			targets := line[m.units:][:k]
			for _, i := range c.pivots {
				floats.AddScaled(weights[i*k:][:k], change[i], targets)
			}
			floats.AddScaled(bias, -dot(change, m.mean), targets)
			penalised -= dot(targets, targets)
		}
		path = append(path, math.Sqrt(max(penalised-ridge*dot(weights, weights), 0)/float64(k)))
	}
	return weights, bias, path, ctx.Err()
}
