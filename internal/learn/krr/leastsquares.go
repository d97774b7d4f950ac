package krr

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
)

// LeastSquares solves a system whose matrix is singular or indefinite. With R the root of the weights,
// it takes the shortest b that brings (R K R + ridge) b nearest to R y, and returns a = R b, and the
// largest residual. It holds the matrix, is far slower than [Solve], and heeds ctx only at first.
func LeastSquares(ctx context.Context, system System, s Settings) (coefficients [][]float64, residual float64, err error) {
	const bytesPerValue = 4 * 8 // for the matrix and its factors
	n := system.len()
	if bytesPerValue*float64(n)*float64(n) > float64(s.Memory) {
		return nil, 0, diag.Errorf("the kernel matrix is not positive definite, and too large to be solved otherwise").
			Advise("raise %v", diag.Ridge).
			Advise("choose another kernel")
	}
	roots := make([]float64, n)
	for i := range roots {
		roots[i] = math.Sqrt(system.weight(i))
	}
	c := mat.NewDense(n, n, nil)
	err = system.operator(s.Host).Stream(ctx, gram.Points{X: system.X}, func(from, to int, block []float64) {
		for i := from; i < to; i++ {
			row := floats.MulTo(c.RawRowView(i), block[(i-from)*n:][:n], roots)
			floats.Scale(roots[i], row)
			row[i] += system.Ridge
		}
	})
	if err != nil {
		return nil, 0, err
	}
	sides := mat.NewDense(n, len(system.Targets), nil)
	for o, y := range system.Targets {
		sides.SetCol(o, floats.MulTo(make([]float64, n), y, roots))
	}

	b, solved := shortestSolution(c, sides)
	if !solved {
		return nil, 0, diag.Errorf("kernel %v overflows", system.Kernel).Advise("scale the features")
	}
	solution := &Solution{system: system}
	for o := range system.Targets {
		a := mat.Col(nil, o, b)
		floats.Mul(a, roots)
		solution.Coefficients = append(solution.Coefficients, a)
	}
	residual, err = solution.TrueResidual(ctx, s.Host)
	return solution.Coefficients, residual, err
}

// shortestSolution takes the singular values of c only if it is too near singular for its LU factors.
func shortestSolution(c, sides *mat.Dense) (b *mat.Dense, solved bool) {
	if !number.AllFinite(c.RawMatrix().Data...) {
		return nil, false
	}
	n, outputs := sides.Dims()
	rounding := float64(n) * doubleRounding
	b = mat.NewDense(n, outputs, nil)
	var lu mat.LU
	lu.Factorize(c)
	if lu.Cond()*rounding < 1 {
		return b, lu.SolveTo(b, false, sides) == nil
	}
	var svd mat.SVD
	if !svd.Factorize(c, mat.SVDThin) {
		return nil, false
	}
	if rank := svd.Rank(rounding); rank > 0 {
		svd.SolveTo(b, sides, rank)
	}
	return b, true
}
