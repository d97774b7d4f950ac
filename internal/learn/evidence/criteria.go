package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Criterion is what the ascent climbs on a batch of n rows and m outputs. Each is a function L of
// C = K + ridge / weights, by way of Z = inverse(C) and a = Z Y, and has a matrix W with dL = sum(W * dC) / 2.
type Criterion int

const (
	// Likelihood is the marginal likelihood, which makes the most of targets with normal noise.
	Likelihood Criterion = iota
	// LeaveOneOut is the squared error of each row as the others predict it, where a prediction past
	// the end of the range that its target lies on is no error. It suits classes, whose targets
	// the likelihood would have the kernel follow exactly where they are flat.
	LeaveOneOut
)

// A sensitivity is the matrix W: the sum of left_k right_k', less a matrix that minus gives by rows.
type sensitivity[T simd.Float] struct {
	left, right [][]float64
	minus       func(dst []T, i int)
}

// likelihood has the best amplitude s = sum(a * Y) / (n m), which leaves
//
//	L = -(n log s + log det C) / 2,   W = a a' / (m s) - Z.
func (e *objective[T]) likelihood(factor *linalg.Factor[T], rows []int) (float64, sensitivity[T], error) {
	targets := e.data.targetsOf(rows)
	a := factor.Solve(targets)
	var quadratic float64
	for o, y := range targets {
		quadratic += floats.Dot(a[o], y)
	}
	if !(quadratic > 0) {
		return 0, sensitivity[T]{}, errFlawless
	}
	n := float64(e.n)
	amplitude := quadratic / (n * float64(len(targets)))
	w := sensitivity[T]{left: scaled(n/quadratic, a), right: a, minus: e.inverse.Row}
	return -(n*math.Log(amplitude) + factor.LogDet()) / 2, w, nil
}

// leaveOneOut has the errors r_i = a_i / Z_ii, and the sum S of their weighted squares. With
// g_i = weight_i r_i / Z_ii, u = Z g, and D_ii the sum of g_i r_i over the outputs,
//
//	L = -n log(S) / 2,   W = (u a' + a u' - 2 Z D Z) n / S.
func (e *objective[T]) leaveOneOut(factor *linalg.Factor[T], rows []int) (float64, sensitivity[T], error) {
	targets := e.data.targetsOf(rows)
	a := factor.Solve(targets)
	g := make([][]float64, len(targets))
	d := make([]float64, e.n)
	var squares float64
	for o, y := range targets {
		g[o] = make([]float64, e.n)
		for i, row := range rows {
			z := float64(e.inverse.At(i, i))
			r := a[o][i] / z
			if r > 0 && y[i] == e.lowest[o] || r < 0 && y[i] == e.highest[o] {
				continue
			}
			g[o][i] = e.data.weight(row) * r / z
			d[i] += g[o][i] * r
			squares += e.data.weight(row) * r * r
		}
	}
	if !(squares > 0) {
		return 0, sensitivity[T]{}, errFlawless
	}
	n := float64(e.n)
	u := factor.Solve(scaled(n/squares, g))
	floats.Scale(2*n/squares, d)
	w := sensitivity[T]{left: slices.Concat(u, a), right: slices.Concat(a, u), minus: e.sandwich(d)}
	return -n * math.Log(squares) / 2, w, nil
}

// sandwich returns the rows of Z D Z, for a diagonal D.
func (e *objective[T]) sandwich(d []float64) func(dst []T, i int) {
	lanes := simd.Pad(e.n)
	if e.product == nil {
		e.panel = make([]T, lanes*e.n)
		e.scaled = make([]T, e.n*e.n)
		e.product = make([]T, e.n*lanes)
	}
	row := make([]T, lanes)
	for i := range e.n {
		e.inverse.Row(row, i)
		for from := 0; from < lanes; from += simd.Strip { // row i is column i too
			copy(e.panel[simd.PanelIndex(from, e.n)+i*simd.Strip:], row[from:][:simd.Strip])
		}
		for k, factor := range d {
			e.scaled[i*e.n+k] = T(factor) * row[k]
		}
	}
	clear(e.product)
	const blockRows = 24
	e.pool.Each((e.n+blockRows-1)/blockRows, func(block int) {
		from := block * blockRows
		to := min(from+blockRows, e.n)
		simd.OpsOf[T](e.isa).AddProduct(e.product[from*lanes:to*lanes], e.panel, e.scaled[from*e.n:to*e.n], lanes, e.n)
	})
	return func(dst []T, i int) { copy(dst, e.product[i*lanes:]) }
}

func scaled(factor float64, vectors [][]float64) [][]float64 {
	products := make([][]float64, len(vectors))
	for o, v := range vectors {
		products[o] = floats.ScaleTo(make([]float64, len(v)), factor, v)
	}
	return products
}
