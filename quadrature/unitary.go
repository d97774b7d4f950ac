package quadrature

import (
	"context"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A dataSpace is the space of the unitary kernel. It works with functions on the
// rows, so that a candidate costs one pass over them however many atoms there are.
type dataSpace struct {
	processor
	design
	shares  []float64 // of the rows, which sum to 1
	y       []vector  // times the shares
	norm    float64   // squared, of y
	columns []vector  // each atom's feature at the rows
	last    vector
}

// A design evaluates a feature at fixed rows.
type design interface {
	// column returns phi(x_i; v) for each row i.
	column(ctx context.Context, v []float64) (vector, error)
	// correlate returns sum_i conj(phi(x_i; v)) f_i for each function f and point v,
	// and, given shares, sum_i shares_i |phi(x_i; v)|^2.
	correlate(ctx context.Context, points [][]float64, functions []vector, shares []float64) ([]vector, []float64, error)
}

func (p processor) newDataSpace(d design, y [][]complex128, shares []float64) *dataSpace {
	s := &dataSpace{processor: p, design: d, shares: shares}
	for _, response := range y {
		s.y = append(s.y, s.weigh(vectorOf(response)))
		for i, z := range response {
			s.norm += shares[i] * square(z)
		}
	}
	return s
}

// weigh multiplies f by the shares, in place.
func (s *dataSpace) weigh(f vector) vector {
	for _, part := range f.parts() {
		floats.Mul(part[:len(s.shares)], s.shares)
	}
	return f
}

// network returns a mix's values at the rows, times the shares.
func (s *dataSpace) network(m mix) vector {
	f := newVector(len(s.shares))
	s.addSum(&f, s.columns[m.first:], m.weights)
	return s.weigh(f)
}

func (s *dataSpace) squaredNorm() float64 { return s.norm }

func (s *dataSpace) keep() { s.columns = append(s.columns, s.last) }

func (s *dataSpace) against(ctx context.Context, v []float64) (row []complex128, err error) {
	if s.last, err = s.column(ctx, v); err != nil {
		return nil, err
	}
	own := s.weigh(vector{slices.Clone(s.last.re), slices.Clone(s.last.im)})
	for _, column := range s.columns {
		row = append(row, own.inner(column))
	}
	return append(row, own.inner(s.last)), nil
}

// inner returns sum_i conj(v_i) w_i.
func (v vector) inner(w vector) complex128 {
	dot := func(a, b []float64) float64 {
		if a == nil || b == nil {
			return 0
		}
		return floats.Dot(a, b)
	}
	return complex(dot(v.re, w.re)+dot(v.im, w.im), dot(v.re, w.im)-dot(v.im, w.re))
}

func (s *dataSpace) survey(ctx context.Context, points [][]float64, both bool, mixes []mix) (found survey, err error) {
	var functions []vector
	for _, m := range mixes {
		functions = append(functions, s.network(m))
	}
	if !both {
		found.mixes, _, err = s.correlate(ctx, points, functions, nil)
		return found, err
	}
	sums, diagonal, err := s.correlate(ctx, points, append(functions, s.y...), s.shares)
	if err != nil {
		return found, err
	}
	return survey{diagonal, sums[len(mixes):], slices.Clip(sums[:len(mixes)])}, nil
}

// A sweptDesign is a real feature that the vector routines know.
type sweptDesign struct {
	*sweeper
	atomsAt func(points [][]float64) atomSet
}

func (d sweptDesign) column(ctx context.Context, v []float64) (vector, error) {
	values, err := d.values(ctx, d.atomsAt([][]float64{v}))
	return vector{re: values[0]}, err
}

func (d sweptDesign) correlate(ctx context.Context, points [][]float64, functions []vector, shares []float64) ([]vector, []float64, error) {
	return d.complexSums(ctx, d.atomsAt(points), functions, shares)
}

// A formulaDesign is any feature, one value at a time.
type formulaDesign struct {
	processor
	phi Feature
	x   [][]float64
}

func (d *formulaDesign) column(ctx context.Context, v []float64) (vector, error) {
	values, err := d.tabulate(ctx, 1, d.x, func(x []float64) []complex128 { return []complex128{d.phi.Eval(x, v)} })
	return values[0], err
}

func (d *formulaDesign) correlate(ctx context.Context, points [][]float64, functions []vector, shares []float64) ([]vector, []float64, error) {
	last := len(functions)
	sums, err := d.tabulate(ctx, last+1, points, func(v []float64) []complex128 {
		sums := make([]complex128, last+1)
		for i, x := range d.x {
			value := cmplx.Conj(d.phi.Eval(x, v))
			for o, f := range functions {
				sums[o] += value * f.at(i)
			}
			if shares != nil {
				sums[last] += complex(shares[i]*square(value), 0)
			}
		}
		return sums
	})
	return sums[:last], sums[last].re, err
}
