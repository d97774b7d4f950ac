package distil

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// noise is the share of a line's mean square that rounding leaves uncertain.
const noise = 1e-12

// A factor is a Cholesky factorisation of a covariance plus a ridge, grown by
// one pivot at a time. The targets' columns ride along.
type factor struct {
	*moments
	ridge  float64
	pivots []int
	lines  [][]float64 // one for each pivot

	tails   [][]float64
	weights []float64
}

// eliminate adds the line of pivot j from the given column on, and returns it. It
// returns nil if the unit is a combination of the earlier pivots.
func (c *factor) eliminate(j, from int) []float64 {
	line := slices.Clone(c.covariance[j])
	line[j] += c.ridge
	c.tails, c.weights = c.tails[:0], c.weights[:0]
	for _, earlier := range c.lines {
		c.tails, c.weights = append(c.tails, earlier[from:]), append(c.weights, -earlier[j])
	}
	c.combine(line[from:], c.tails, c.weights)
	if !(line[j] > c.uncertainty(j)) {
		return nil
	}
	c.pivots, c.lines = append(c.pivots, j), append(c.lines, scaled(line, 1/math.Sqrt(line[j])))
	return line
}

func (m *moments) uncertainty(i int) float64 {
	return noise * (m.covariance[i][i] + m.mean[i]*m.mean[i])
}

// selectForward picks units one by one, each time the one that most lowers the
// squared error when all the weights are refitted. It returns the root mean square
// error after each, and stops early if nothing is left to gain.
func (m *moments) selectForward(ctx context.Context, most int) (chosen []int, path []float64) {
	c := &factor{moments: m, ridge: 1e-8 * m.unitVariance()}
	// What the pivots leave of each unit's variance, and of its covariances with the targets.
	left, shared := make([]float64, m.units), make([][]float64, m.units)
	for j := range left {
		left[j], shared[j] = m.covariance[j][j], slices.Clone(m.covariance[j][m.units:][:m.outputs])
	}
	loss, floor := m.variance(m.units, m.units+m.outputs), 0.0
	for o := range m.outputs {
		floor += m.uncertainty(m.units + o)
	}
	for len(c.pivots) < most && ctx.Err() == nil {
		best, gain := -1, floor
		for j, v := range left {
			if g := dot(shared[j], shared[j]) / (v + c.ridge); v > m.uncertainty(j)+2*c.ridge && g > gain {
				best, gain = j, g
			}
		}
		if best < 0 {
			break
		}
		left[best] = 0
		if line := c.eliminate(best, 0); line != nil {
			targets := line[m.units:][:m.outputs]
			for j, v := range line[:m.units] {
				left[j] -= v * v
				for o, y := range targets {
					shared[j][o] -= v * y
				}
			}
			loss -= dot(targets, targets)
			path = append(path, math.Sqrt(max(loss, 0)/float64(m.outputs)))
		}
	}
	return c.pivots, path
}

// factorise takes the units in order. Each line is then valid from its pivot on.
func (m *moments) factorise(ridge float64) *factor {
	c := &factor{moments: m, ridge: ridge}
	for j := range m.units {
		c.eliminate(j, j/simd.Strip*simd.Strip)
	}
	return c
}

// invert visits the rows of the inverse of the units' covariance plus a ridge.
func (m *moments) invert(ridge float64, visit func(j int, row []float64)) {
	c := m.factorise(ridge)
	// The covariance is U'U. Substitution gives the rows of V = inverse(U'), and then of inverse(U) V.
	rows, weights := make([][]float64, len(c.pivots)), make([]float64, len(c.pivots))
	for at, j := range c.pivots {
		rows[at] = make([]float64, simd.Pad(m.units))
		rows[at][j] = 1
		for earlier := range at {
			weights[earlier] = -c.lines[earlier][j]
		}
		m.combine(rows[at][:simd.Pad(j+1)], rows[:at], weights)
		scaled(rows[at], 1/c.lines[at][j])
	}
	for at, j := range slices.Backward(c.pivots) {
		for later, k := range c.pivots[at+1:] {
			weights[later] = -c.lines[at][k]
		}
		m.combine(rows[at], rows[at+1:], weights)
		visit(j, scaled(rows[at], 1/c.lines[at][j])[:m.units])
	}
}

// solve minimises the mean squared error plus ridge times the squared weights. A
// unit that the earlier ones span gets no weight.
func (m *moments) solve(ridge float64) (weights, bias []float64) {
	c, k := m.factorise(ridge), m.outputs
	weights, bias = make([]float64, m.units*k), make([]float64, k)
	w := make([]float64, m.units)
	for o := range k {
		for at, j := range slices.Backward(c.pivots) {
			line := c.lines[at]
			w[j] = (line[m.units+o] - dot(w[j+1:], line[j+1:])) / line[j]
			weights[j*k+o] = w[j]
		}
		bias[o] = m.mean[m.units+o] - dot(w, m.mean)
	}
	return weights, bias
}
