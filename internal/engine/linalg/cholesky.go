// Package linalg solves real, symmetric, positive definite systems on the vector routines.
package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Cholesky is the factorisation A + ridge = U'U, grown one pivot at a time.
//
// The caller hands in the rows of A, each padded to a multiple of [simd.Strip].
// A row may go on past A's last column with its entries of some right-hand sides
// B. Those columns of U then hold inverse(U') B, which is half of a solve.
type Cholesky struct {
	ops    *simd.Ops[float64]
	pivots []int
	rows   [][]float64 // of U, one for each pivot

	tails   [][]float64 // scratch
	weights []float64   // scratch
}

// NewCholesky returns a factorisation without pivots.
func NewCholesky(ops *simd.Ops[float64]) *Cholesky { return &Cholesky{ops: ops} }

// Pivots returns the indices of the pivots, in the order in which they were taken.
func (c *Cholesky) Pivots() []int { return c.pivots }

// Row returns the row of U for the pivot Pivots()[at].
func (c *Cholesky) Row(at int) []float64 { return c.rows[at] }

// Pivot takes j as the next pivot, given row j of A, and returns its row of U.
// Pivots may come in any order. If the earlier ones leave no more than floor of the
// diagonal entry, then j depends on them: Pivot leaves it out, and returns nil.
func (c *Cholesky) Pivot(row []float64, j int, ridge, floor float64) []float64 {
	return c.eliminate(slices.Clone(row), j, 0, ridge, floor)
}

// Append is [Cholesky.Pivot] for pivots that come in rising order, at a third of
// the cost. Its row of U is valid only from column j on.
func (c *Cholesky) Append(row []float64, j int, ridge, floor float64) []float64 {
	return c.eliminate(slices.Clone(row), j, j/simd.Strip*simd.Strip, ridge, floor)
}

// eliminate turns row j of A into that of U, in place, from the given column on.
func (c *Cholesky) eliminate(row []float64, j, from int, ridge, floor float64) []float64 {
	row[j] += ridge
	c.tails = c.tails[:0]
	c.weights = c.weights[:0]
	for _, earlier := range c.rows {
		c.tails = append(c.tails, earlier[from:])
		c.weights = append(c.weights, -earlier[j])
	}
	AddCombination(c.ops, row[from:], c.tails, c.weights)
	if !(row[j] > floor) {
		return nil
	}
	floats.Scale(1/math.Sqrt(row[j]), row)
	c.pivots = append(c.pivots, j)
	c.rows = append(c.rows, row)
	return row
}

// Solve returns the n unknowns of (A + ridge) w = b, where b is the right-hand
// side in the given column of the rows. An unknown that is no pivot is 0. The
// pivots must be in rising order.
func (c *Cholesky) Solve(n, column int) []float64 {
	w := make([]float64, n)
	for at, j := range slices.Backward(c.pivots) {
		row := c.rows[at]
		var known float64
		for k := j + 1; k < n; k++ {
			known += w[k] * row[k]
		}
		w[j] = (row[column] - known) / row[j]
	}
	return w
}

// Invert visits row j of the inverse of the n by n matrix A + ridge, for each
// pivot j from the last to the first. The pivots must be in rising order, and
// visit must not change the row.
func (c *Cholesky) Invert(n int, visit func(j int, row []float64)) {
	inverse := make([][]float64, len(c.pivots))
	weights := make([]float64, len(c.pivots))

	// Forward substitution gives the rows of V = inverse(U').
	for at, j := range c.pivots {
		inverse[at] = make([]float64, simd.Pad(n))
		inverse[at][j] = 1
		for earlier := range at {
			weights[earlier] = -c.rows[earlier][j]
		}
		AddCombination(c.ops, inverse[at][:simd.Pad(j+1)], inverse[:at], weights)
		floats.Scale(1/c.rows[at][j], inverse[at])
	}
	// Back substitution turns them into the rows of inverse(U) V.
	for at, j := range slices.Backward(c.pivots) {
		for later, k := range c.pivots[at+1:] {
			weights[later] = -c.rows[at][k]
		}
		AddCombination(c.ops, inverse[at], inverse[at+1:], weights)
		floats.Scale(1/c.rows[at][j], inverse[at])
		visit(j, inverse[at][:n])
	}
}
