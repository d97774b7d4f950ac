package krr

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
)

// A DenseSolution is what [SolveDense] finds.
type DenseSolution struct {
	Coefficients [][]float64
	// Residual is the largest over the outputs, of the weighted system.
	Residual float64
	// Degenerate says that the matrix was singular, or indefinite in spite of a ridge.
	Degenerate bool
}

// SolveDense solves any system, by least squares if it must. With R the root of the weights, it
// takes the shortest b that brings (R K R + ridge) b nearest to R y, and returns a = R b. It holds
// the matrix, and heeds ctx only while filling it. Beyond a few hundred rows, [Solve] is far faster.
func SolveDense(ctx context.Context, system System, s Settings) (DenseSolution, error) {
	const bytesPerValue = 4 * 8 // for the matrix and its factors
	n := system.len()
	if bytesPerValue*float64(n)*float64(n) > float64(s.Memory) {
		err := diag.Errorf("the kernel matrix is not positive definite, and too large to be solved otherwise")
		return DenseSolution{}, err.Advise("raise %v", diag.Ridge).Advise("choose another kernel")
	}
	roots := make([]float64, n)
	for i := range roots {
		roots[i] = math.Sqrt(system.weight(i))
	}
	c, err := system.weightedMatrix(ctx, s.Host, roots)
	if err != nil {
		return DenseSolution{}, err
	}
	sides := mat.NewDense(n, len(system.Targets), nil)
	for o, y := range system.Targets {
		sides.SetCol(o, floats.MulTo(make([]float64, n), y, roots))
	}

	b, degenerate := shortestSolution(c, sides, system.Ridge > 0)
	if b == nil {
		return DenseSolution{}, diag.Errorf("kernel %v overflows", system.Kernel).Advise("scale the features")
	}
	solution := DenseSolution{Degenerate: degenerate}
	for o := range system.Targets {
		a, y := mat.Col(nil, o, b), mat.Col(nil, o, sides)
		var fitted mat.VecDense
		fitted.MulVec(c, mat.NewVecDense(n, a))
		miss := floats.Distance(fitted.RawVector().Data, y, 2) / cmp.Or(floats.Norm(y, 2), 1)
		solution.Residual = max(solution.Residual, miss)
		floats.Mul(a, roots)
		solution.Coefficients = append(solution.Coefficients, a)
	}
	return solution, nil
}

// weightedMatrix returns R K R + ridge, where R has the roots on its diagonal.
func (s System) weightedMatrix(ctx context.Context, host gram.Host, roots []float64) (*mat.Dense, error) {
	n := s.len()
	c := mat.NewDense(n, n, nil)
	err := s.operator(host).Stream(ctx, gram.Points{X: s.X}, func(from, to int, block []float64) {
		for i := from; i < to; i++ {
			row := floats.MulTo(c.RawRowView(i), block[(i-from)*n:][:n], roots)
			floats.Scale(roots[i], row)
			row[i] += s.Ridge
		}
	})
	return c, err
}

// shortestSolution tries Cholesky's factors, then LU's, and then singular values. Without a ridge,
// rounding can pass a singular matrix for definite, so it starts at the second. It returns nil if c overflows.
func shortestSolution(c, sides *mat.Dense, hasRidge bool) (b *mat.Dense, degenerate bool) {
	if !number.AllFinite(c.RawMatrix().Data...) {
		return nil, false
	}
	n, _ := c.Dims()
	b = mat.DenseCopyOf(sides)
	if hasRidge {
		values := mat.DenseCopyOf(c).RawMatrix().Data
		factor, definite := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: values})
		if definite {
			lapack64.Potrs(factor, b.RawMatrix())
			return b, false
		}
	}

	rounding := float64(n) * doubleRounding
	var lu mat.LU
	lu.Factorize(c)
	if lu.Cond()*rounding < 1 {
		_ = lu.SolveTo(b, false, sides) // fails only for a worse condition
		return b, hasRidge
	}
	var svd mat.SVD
	if factored := svd.Factorize(c, mat.SVDThin); !factored {
		return nil, true
	}
	b.Zero()
	if rank := svd.Rank(rounding); rank > 0 {
		svd.SolveTo(b, sides, rank)
	}
	return b, true
}
