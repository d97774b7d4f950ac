package distil

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// moments are the weighted means and covariances, over some rows, of some variables:
// the units' values, followed by the targets. They are all that least squares needs.
type moments struct {
	ops            *simd.Ops[float64]
	units, outputs int
	mean           []float64
	covariance     [][]float64 // rows are padded for the vector routines
}

// newMoments takes one pass over s. Its memory does not grow with the rows.
func newMoments(ctx context.Context, host gram.Host, u Units, s Sample) *moments {
	return centredMoments(ctx, host, u, s.forEngine())
}

// roughMoments is newMoments in float32, twice as fast, unless that is too coarse for the units' values.
func roughMoments(ctx context.Context, host gram.Host, u Units, s Sample) *moments {
	rough := s.forEngine()
	rough.Rough = true
	return centredMoments(ctx, host, u, rough)
}

func centredMoments(ctx context.Context, host gram.Host, u Units, s gram.Sample) *moments {
	operator := host.Operator(u.mapping(), gram.Points{X: u.Atoms, Offsets: u.Offsets})
	sums, _ := operator.Moments(ctx, s) // it fails only if ctx ends, which the callers check

	n := u.count() + s.Outputs // the variables, and the index of the constant
	m := &moments{
		ops:        host.ISA.Double,
		units:      u.count(),
		outputs:    s.Outputs,
		mean:       make([]float64, n),
		covariance: make([][]float64, n),
	}
	share := 1 / sums.At(n, n)
	for i := range n {
		m.mean[i] = sums.At(i, n) * share
		m.covariance[i] = make([]float64, simd.Pad(n))
	}
	for i := range n {
		for j := i; j < n; j++ {
			c := sums.At(i, j)*share - m.mean[i]*m.mean[j]
			m.covariance[i][j], m.covariance[j][i] = c, c
		}
	}
	return m
}

// variance returns the sum of the variances of a range of the variables.
func (m *moments) variance(from, to int) float64 {
	total := 0.0
	for i := from; i < to; i++ {
		total += m.covariance[i][i]
	}
	return max(total, 0)
}

func (m *moments) overflows() bool { return !(m.variance(0, m.units) < math.Inf(1)) }

// unitVariance returns the mean variance of a unit, which is the scale of a ridge.
func (m *moments) unitVariance() float64 { return m.variance(0, m.units) / float64(max(m.units, 1)) }

// targetVariance returns the squared error of the best constants, summed over the outputs.
func (m *moments) targetVariance() float64 { return m.variance(m.units, m.units+m.outputs) }

// roundingNoise returns the part of a variable's variance that rounding leaves uncertain.
func (m *moments) roundingNoise(i int) float64 {
	const shareOfMeanSquare = 1e-12
	return shareOfMeanSquare * (m.covariance[i][i] + m.mean[i]*m.mean[i])
}

// meanSquare returns the mean squared error of a net on the moments' rows,
// averaged over the outputs.
func (m *moments) meanSquare(weights, bias []float64) float64 {
	z := make([]float64, len(m.mean)) // an output's error is z.variables + bias
	product := make([]float64, simd.Pad(len(m.mean)))
	total := 0.0
	for o := range m.outputs {
		clear(z)
		for j := range m.units {
			z[j] = weights[j*m.outputs+o]
		}
		z[m.units+o] = -1
		clear(product)
		linalg.AddCombination(m.ops, product, m.covariance, z)
		mean := dot(z, m.mean) + bias[o]
		total += max(dot(z, product), 0) + mean*mean
	}
	return total / float64(m.outputs)
}

// factorise returns the Cholesky factor of the units' covariance plus a ridge, with the
// targets as its right-hand sides. It leaves out a unit that the earlier ones span.
func (m *moments) factorise(ridge float64) *linalg.Cholesky {
	factor := linalg.NewCholesky(m.ops)
	for j := range m.units {
		factor.Append(m.covariance[j], j, ridge, m.roundingNoise(j))
	}
	return factor
}

// solve minimises the mean squared error plus ridge times the squared weights.
func (m *moments) solve(ridge float64) (weights, bias []float64) {
	factor := m.factorise(ridge)
	weights = make([]float64, m.units*m.outputs)
	bias = make([]float64, m.outputs)
	for o := range m.outputs {
		solution := factor.Solve(m.units, m.units+o)
		for j, w := range solution {
			weights[j*m.outputs+o] = w
		}
		bias[o] = m.mean[m.units+o] - dot(solution, m.mean)
	}
	return weights, bias
}
