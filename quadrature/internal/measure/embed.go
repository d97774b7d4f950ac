package measure

import (
	"context"
	"math/cmplx"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

const (
	// fewestToPack is the number of points from which packing them for the vector routines pays.
	fewestToPack = 8
	// pointsPerTask is the number of points that are worth a thread.
	pointsPerTask = 16
)

// Embed returns the embedding of mu at the points, by component.
func Embed(ctx context.Context, host gram.Host, k Kernel, mu *Measure, points [][]float64) ([]cplx.Vector, error) {
	builtIn, isBuiltIn := k.(Real)
	if !isBuiltIn || min(mu.Len(), len(points)) < fewestToPack || len(points[0]) != mu.Dim() {
		return Tabulate(ctx, host, len(mu.Weights), points, func(v []float64) []complex128 { return mu.Eval(k, v) })
	}
	weights := make([]cplx.Vector, len(mu.Weights))
	for o, w := range mu.Weights {
		weights[o] = cplx.VectorOf(w)
	}
	sums, _, err := Multiply(ctx, builtIn.operator(host, mu), gram.Points{X: Matrix(points)}, weights, nil)
	return sums, err
}

// operator returns the kernel matrix of mu's atoms, of which there must be at least one.
func (r Real) operator(host gram.Host, mu *Measure) gram.Operator {
	return host.Operator(gram.Map{Kernel: r.Kernel}, gram.Points{X: Matrix(mu.Points)})
}

// Tabulate returns each of the components of f at the points. A wrong number of
// components counts as a value that is not finite.
func Tabulate(
	ctx context.Context, host gram.Host, components int, points [][]float64, f func(v []float64) []complex128,
) ([]cplx.Vector, error) {
	table := cplx.Zeros(components, len(points))
	tasks := (len(points) + pointsPerTask - 1) / pointsPerTask
	err := host.Pool.For(ctx, tasks, func(task int) {
		for i := task * pointsPerTask; i < min(len(points), (task+1)*pointsPerTask); i++ {
			value := f(points[i])
			for o := range table {
				if len(value) == components {
					table[o][i] = value[o]
				} else {
					table[o][i] = cmplx.NaN()
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	vectors := make([]cplx.Vector, components)
	for o, values := range table {
		vectors[o] = cplx.VectorOf(values)
		if !vectors[o].Finite() {
			return nil, ErrNotFinite
		}
	}
	return vectors, nil
}

// Multiply returns K v at the points, for each of some complex vectors v. Given
// shares, it also returns the product of K's squared values with those.
func Multiply(
	ctx context.Context, k gram.Operator, at gram.Points, vectors []cplx.Vector, shares []float64,
) (products []cplx.Vector, squares []float64, err error) {
	request := gram.Product{At: at, Squares: shares}
	for _, v := range vectors {
		request.Vectors = append(request.Vectors, v.Parts()...)
	}
	parts, err := k.Multiply(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	for _, part := range parts {
		if !number.AllFinite(part...) {
			return nil, nil, ErrNotFinite
		}
	}
	for _, v := range vectors {
		product := cplx.Vector{Re: parts[0]}
		if v.Im != nil {
			product.Im = parts[1]
		}
		products = append(products, product)
		parts = parts[len(v.Parts()):]
	}
	if shares != nil {
		squares = parts[0]
	}
	return products, squares, nil
}

// Neurons returns checked points (a, b) as the neurons or waves of a.x - b.
func Neurons(points [][]float64) gram.Points {
	slopes := make([][]float64, len(points))
	offsets := make([]float64, len(points))
	for i, v := range points {
		last := len(v) - 1
		slopes[i] = v[:last]
		offsets[i] = -v[last]
	}
	return gram.Points{X: Matrix(slopes), Offsets: offsets}
}
