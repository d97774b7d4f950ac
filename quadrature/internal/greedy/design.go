package greedy

import (
	"context"
	"math/cmplx"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A Design is the design matrix phi(x_i; v) of fixed rows x_i, with a column for every point v.
type Design interface {
	// column returns phi(x_i; v) for each row i.
	column(ctx context.Context, v []float64) (cplx.Vector, error)
	// correlate returns sum_i conj(phi(x_i; v)) f_i for each function f and point v.
	// Given shares, it also returns sum_i shares_i |phi(x_i; v)|^2.
	correlate(
		ctx context.Context, points [][]float64, functions []cplx.Vector, shares []float64,
	) (sums []cplx.Vector, squares []float64, err error)
}

// An OperatorDesign is a real feature that package gram knows.
type OperatorDesign struct {
	// Operator is that of the feature and the rows.
	Operator gram.Operator
	// Dim is the length of a point. As in the feature's formula, any other gives no finite value.
	Dim int
	// Atoms returns the atoms that points stand for.
	Atoms func(points [][]float64) gram.Points
}

func (d OperatorDesign) column(ctx context.Context, v []float64) (cplx.Vector, error) {
	values, err := d.Operator.Rows(ctx, d.Atoms([][]float64{v}))
	return cplx.Vector{Re: values[0]}, err
}

func (d OperatorDesign) correlate(
	ctx context.Context, points [][]float64, functions []cplx.Vector, shares []float64,
) ([]cplx.Vector, []float64, error) {
	if len(points[0]) != d.Dim {
		return nil, nil, measure.ErrNotFinite
	}
	return measure.Multiply(ctx, d.Operator, d.Atoms(points), functions, shares)
}

// A FormulaDesign is any feature, one value at a time.
type FormulaDesign struct {
	Host    gram.Host
	Feature measure.Kernel
	X       [][]float64
}

func (d FormulaDesign) column(ctx context.Context, v []float64) (cplx.Vector, error) {
	values, err := measure.Tabulate(ctx, d.Host, 1, d.X, func(x []float64) []complex128 {
		return []complex128{d.Feature.Eval(x, v)}
	})
	if err != nil {
		return cplx.Vector{}, err
	}
	return values[0], nil
}

func (d FormulaDesign) correlate(
	ctx context.Context, points [][]float64, functions []cplx.Vector, shares []float64,
) ([]cplx.Vector, []float64, error) {
	last := len(functions) // holds the sum of the squares
	sums, err := measure.Tabulate(ctx, d.Host, last+1, points, func(v []float64) []complex128 {
		sums := make([]complex128, last+1)
		for i, x := range d.X {
			value := cmplx.Conj(d.Feature.Eval(x, v))
			for o, f := range functions {
				sums[o] += value * f.At(i)
			}
			if shares != nil {
				sums[last] += complex(shares[i]*cplx.Abs2(value), 0)
			}
		}
		return sums
	})
	if err != nil {
		return nil, nil, err
	}
	return sums[:last], sums[last].Re, nil
}
