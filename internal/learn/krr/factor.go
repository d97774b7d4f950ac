package krr

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A factor is the Cholesky factor of a system's matrix C, at either precision.
type factor interface {
	solve(vectors [][]float64) [][]float64
	// inverse returns the entries of inverse(C), for rows and columns from the given one on.
	inverse(ctx context.Context, from int) (func(i, j int) float64, error)
}

type factorOf[T simd.Float] struct{ l *linalg.Factor[T] }

func (f factorOf[T]) solve(vectors [][]float64) [][]float64 { return f.l.Solve(vectors) }

func (f factorOf[T]) inverse(ctx context.Context, from int) (func(i, j int) float64, error) {
	var z linalg.Inverse[T]
	err := f.l.Invert(ctx, &z, from)
	return func(i, j int) float64 { return float64(z.At(i, j)) }, err
}

// Factoring n rows moves the eigenvalues by up to about n epsilon times the largest
// entry. A ridge of a few times that leaves the factor a good preconditioner.
const (
	singleRounding = 2 * 0x1p-24
	doubleRounding = 2 * 0x1p-53
)

// size bounds the eigenvalues of K.
func (s System) size() float64 { return float64(s.len()) * slices.Max(gram.Diagonal(s.Kernel, s.X)) }

// suitsFloat32 reports whether the ridge stands clear of float32's rounding.
func (s System) suitsFloat32() bool {
	leastRidge := s.Ridge
	if s.Weights != nil {
		leastRidge /= slices.Max(s.Weights)
	}
	return leastRidge >= s.size()*singleRounding
}

// factorise works in float32, which is twice as fast, if that suits the system or
// float64 would not fit. A ridge below the rounding is raised to it.
func factorise(ctx context.Context, k gram.Operator, system System, s Settings) (factor, error) {
	n, size := system.len(), system.size()
	if linalg.SymmetricBytes[float64](n) > s.Memory {
		return untilDefinite(size*singleRounding, func(floor float64) (factor, error) {
			return factoriseAt[float32](ctx, k, system, s.Host, floor)
		})
	}
	if system.suitsFloat32() {
		f, err := factoriseAt[float32](ctx, k, system, s.Host, 0)
		if !errors.Is(err, linalg.ErrNotDefinite) {
			return f, err
		}
	}
	return untilDefinite(size*doubleRounding, func(floor float64) (factor, error) {
		return factoriseAt[float64](ctx, k, system, s.Host, floor)
	})
}

// untilDefinite factors with a guess at the rounding, and with more each time that falls short.
// The kernel's own values are rounded too, most of all near a kink.
func untilDefinite[F any](rounding float64, factorise func(rounding float64) (F, error)) (F, error) {
	const retries, growth = 4, 30
	f, err := factorise(rounding)
	for retry := 0; retry < retries && errors.Is(err, linalg.ErrNotDefinite); retry++ {
		rounding *= growth
		f, err = factorise(rounding)
	}
	return f, err
}

func factoriseAt[T simd.Float](
	ctx context.Context, k gram.Operator, system System, host gram.Host, leastRidge float64,
) (factor, error) {
	const mostRidge = 0x1p120 // a float32 holds it, and beside it the kernel is nothing
	n := system.len()
	a := linalg.NewSymmetric[T](n)
	err := k.Stream(ctx, gram.Points{X: system.X}, func(from, to int, block []float64) {
		for i := from; i < to; i++ {
			ridge := max(min(system.Ridge/system.weight(i), mostRidge), leastRidge)
			linalg.SetRow(a, i, block[(i-from)*n:][:n], ridge)
		}
	})
	if err != nil {
		return nil, err
	}
	l, err := linalg.Factorise(ctx, host.ISA, host.Pool, a)
	return factorOf[T]{l}, err
}

// LeaveOut returns, for each output, what the last rows would be predicted as if each
// had been left out of the fit, along with the others of its group. The groups have the
// given sizes, and lie one after another up to the last row. With C the system's
// matrix, a group G has the errors inverse(inverse(C)_GG) a_G.
func (solution *Solution) LeaveOut(ctx context.Context, sizes []int) ([][]float64, error) {
	if solution.factor == nil {
		return nil, errNotDirect
	}
	system := solution.system
	first := system.len()
	for _, size := range sizes {
		first -= size
	}
	inverse, err := solution.factor.inverse(ctx, first)
	if err != nil {
		return nil, err
	}
	predictions := make([][]float64, len(system.Targets))
	for _, size := range sizes {
		residuals, err := groupResiduals(inverse, solution.Coefficients, first, size)
		if err != nil {
			return nil, err
		}
		for o, y := range system.Targets {
			for i := range size {
				predictions[o] = append(predictions[o], y[first+i]-residuals.At(i, o))
			}
		}
		first += size
	}
	return predictions, nil
}

// groupResiduals returns inverse(Z_GG) a_G, with a column for each output. It scales
// Z_GG to a unit diagonal, as the rows' weights may differ by many orders of magnitude.
func groupResiduals(z func(i, j int) float64, a [][]float64, first, size int) (*mat.Dense, error) {
	scales := make([]float64, size)
	block := mat.NewSymDense(size, nil)
	residuals := mat.NewDense(size, len(a), nil)
	for i := range size {
		scales[i] = 1 / math.Sqrt(z(first+i, first+i))
		for j := range i + 1 {
			block.SetSym(i, j, scales[i]*scales[j]*z(first+i, first+j))
		}
		for o := range a {
			residuals.Set(i, o, scales[i]*a[o][first+i])
		}
	}
	var small mat.Cholesky
	if !small.Factorize(block) {
		return nil, linalg.ErrNotDefinite
	}
	if err := small.SolveTo(residuals, residuals); err != nil {
		return nil, err
	}
	for i, scale := range scales {
		floats.Scale(scale, residuals.RawRowView(i))
	}
	return residuals, nil
}
