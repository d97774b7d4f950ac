package distil

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
)

// A LeastSquares is the problem of weighting units that were chosen elsewhere.
// Weights go by unit, and then by output.
type LeastSquares struct{ moments *moments }

// NewLeastSquares takes one pass over the rows.
func NewLeastSquares(ctx context.Context, u Units, s Sample, threads int) (LeastSquares, error) {
	host, err := gram.NewHost(threads)
	if err != nil {
		return LeastSquares{}, err
	}
	m := newMoments(ctx, host, u, s)
	if err := ctx.Err(); err != nil {
		return LeastSquares{}, err
	}
	if m.overflows() {
		return LeastSquares{}, errOverflow
	}
	return LeastSquares{moments: m}, nil
}

// RMSE returns the root mean square error, over rows and outputs, of weights
// without a bias. They may stop short of the last units.
func (l LeastSquares) RMSE(weights []float64) float64 {
	m := l.moments
	all := make([]float64, m.units*m.outputs)
	copy(all, weights)
	return math.Sqrt(m.meanSquare(all, make([]float64, m.outputs)))
}

// Solve minimises the mean squared error plus ridge times the squared weights.
// The path holds the error of that fit on the first unit, the first two, and so on.
//
// With the Cholesky factor U and the targets' columns B, the weights are inverse(U) B.
// So each new pivot adds one column of inverse(U) times one row of B.
func (l LeastSquares) Solve(ctx context.Context, ridge float64) (weights, bias, path []float64, err error) {
	m := l.moments
	factor := linalg.NewCholesky(m.ops)
	weights = make([]float64, m.units*m.outputs)
	bias = slices.Clone(m.mean[m.units:])
	penalisedError := m.targetVariance()
	column := make([]float64, m.units)
	for j := range m.units {
		if err := ctx.Err(); err != nil {
			return nil, nil, nil, err
		}
		if row := factor.Append(m.covariance[j], j, ridge, m.roundingNoise(j)); row != nil {
			lastColumnOfInverse(column, factor)
			targets := row[m.units:][:m.outputs]
			for _, i := range factor.Pivots() {
				floats.AddScaled(weights[i*m.outputs:][:m.outputs], column[i], targets)
			}
			floats.AddScaled(bias, -dot(column, m.mean), targets)
			penalisedError -= dot(targets, targets)
		}
		squaredError := max(penalisedError-ridge*dot(weights, weights), 0)
		path = append(path, math.Sqrt(squaredError/float64(m.outputs)))
	}
	return weights, bias, path, nil
}

// lastColumnOfInverse sets the pivots' elements of dst to the last pivot's column
// of inverse(U), by back substitution. The other elements must be zero.
func lastColumnOfInverse(dst []float64, factor *linalg.Cholesky) {
	pivots := factor.Pivots()
	last := len(pivots) - 1
	j := pivots[last]
	dst[j] = 1 / factor.Row(last)[j]
	for at, i := range slices.Backward(pivots[:last]) {
		row := factor.Row(at)
		dst[i] = -floats.Dot(dst[i+1:j+1], row[i+1:j+1]) / row[i]
	}
}
