package linalg

import (
	"context"
	"errors"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// ErrNotDefinite is the error of a matrix that is singular or not positive definite.
var ErrNotDefinite = errors.New("the matrix is singular or not positive definite")

// leastPivot is the share of a diagonal entry below which a pivot is only rounding.
const leastPivot = 1e-15

// SolveRidge returns the solution w of (A + diag(ridge)) w = b for each right-hand
// side b. It reads the upper triangle of a, which holds A by rows.
func SolveRidge(
	ctx context.Context, ops *simd.Ops[float64], a [][]float64, ridge []float64, sides [][]float64,
) ([][]float64, error) {
	n := len(a)
	factor := NewCholesky(ops)
	row := make([]float64, simd.Pad(n+len(sides)))
	for j := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		clear(row[:j])
		copy(row[j:n], a[j][j:n])
		for s, b := range sides {
			row[n+s] = b[j]
		}
		floor := leastPivot * max(row[j]+ridge[j], 0)
		if factor.Append(row, j, ridge[j], floor) == nil {
			return nil, ErrNotDefinite
		}
	}
	solutions := make([][]float64, len(sides))
	for s := range solutions {
		solutions[s] = factor.Solve(n, n+s)
	}
	return solutions, nil
}
