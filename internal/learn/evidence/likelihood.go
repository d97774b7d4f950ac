package evidence

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

// A likelihood evaluates the log marginal likelihood of batches of n rows, in buffers that it keeps.
type likelihood[T simd.Float] struct {
	isa  simd.ISA
	pool *par.Pool
	data Data
	n    int

	batch   *gram.Batch[T]
	matrix  *linalg.Symmetric[T]
	inverse linalg.Inverse[T]
	inputs  []float64 // of the batch's rows, one after another
	points  []T
	pulls   []float64 // the gradient by the points
}

func newLikelihood[T simd.Float](host gram.Host, d Data, k kernel.Kernel, l Layer, n int) *likelihood[T] {
	return &likelihood[T]{
		isa:    host.ISA,
		pool:   host.Pool,
		data:   d,
		n:      n,
		batch:  gram.NewBatch[T](host.ISA, k),
		matrix: linalg.NewSymmetric[T](n),
		inputs: make([]float64, n*l.Inputs),
		points: make([]T, n*l.Coordinates),
		pulls:  make([]float64, n*l.Coordinates),
	}
}

// evaluate returns the log likelihood of some rows for each output, and its gradient.
// With C = K + ridge / weights, a = inverse(C) Y and m outputs, the best amplitude is
// s = sum(a * Y) / (n m), which leaves
//
//	L = -(n log s + log det C) / 2,   dL = sum(W * dC) / 2,   W = a a' / (m s) - inverse(C).
func (e *likelihood[T]) evaluate(ctx context.Context, at Fit, rows []int) (float64, Fit, error) {
	mapper := at.Layer.Mapper()
	e.project(mapper, rows)
	e.batch.Compute(e.points, e.n)
	ridge := at.Ridge()
	for i, row := range rows {
		linalg.SetRow(e.matrix, i, e.batch.Row(i), ridge/e.data.weight(row))
	}
	factor, err := linalg.Factorise(ctx, e.isa, e.pool, e.matrix)
	if err != nil {
		return 0, Fit{}, err
	}
	if err := factor.Invert(ctx, &e.inverse, 0); err != nil {
		return 0, Fit{}, err
	}

	targets := e.data.targetsOf(rows)
	solved := factor.Solve(targets)
	var quadratic float64
	for o, y := range targets {
		quadratic += floats.Dot(solved[o], y)
	}
	if !(quadratic > 0) {
		return 0, Fit{}, errConstantTarget
	}
	amplitude := quadratic / float64(e.n*len(targets))

	gradient := at.zero()
	for i, diagonal := range e.weigh(solved, float64(e.n)/quadratic) {
		gradient.LogRidge += diagonal * ridge / e.data.weight(rows[i]) / 2
	}
	e.batch.Gradient(e.pulls)
	e.backward(mapper, &gradient.Layer)
	return -(float64(e.n)*math.Log(amplitude) + factor.LogDet()) / 2, gradient, nil
}

// project sets the inputs and the points of some rows.
func (e *likelihood[T]) project(mapper *Mapper, rows []int) {
	l := mapper.layer
	z := make([]float64, l.Coordinates)
	for i, row := range rows {
		x := e.inputs[i*l.Inputs:][:l.Inputs]
		e.data.Inputs(x, row)
		mapper.Apply(z, x)
		for c, v := range z {
			e.points[i*l.Coordinates+c] = T(v)
		}
	}
}

// weigh gives the batch W = factor a a' - inverse(C), and returns W's diagonal.
func (e *likelihood[T]) weigh(solved [][]float64, factor float64) []float64 {
	outputs := len(solved)
	lanes := simd.Pad(e.n)
	panel := make([]T, lanes*outputs)
	for o, a := range solved {
		for i, v := range a {
			panel[simd.PanelIndex(i, outputs)+o*simd.Strip] = T(v)
		}
	}
	diagonal := make([]float64, e.n)
	own := make([]T, outputs)
	outer := make([]T, lanes)
	inverse := make([]T, lanes)
	for i := range e.n {
		for o, a := range solved {
			own[o] = T(factor * a[i])
		}
		clear(outer)
		simd.OpsOf[T](e.isa).AddProduct(outer, panel, own, lanes, outputs)
		e.inverse.Row(inverse, i)
		e.batch.Weigh(i, outer, inverse)
		diagonal[i] = float64(outer[i] - inverse[i])
	}
	return diagonal
}

// backward takes the gradient by the points back to the layer's parameters.
func (e *likelihood[T]) backward(mapper *Mapper, gradient *Layer) {
	l := mapper.layer
	byTerm := make([]float64, len(l.Terms))
	scratch := make([]float64, l.Coordinates)
	for i := range e.n {
		x := e.inputs[i*l.Inputs:][:l.Inputs]
		mapper.backward(gradient, byTerm, x, e.pulls[i*l.Coordinates:][:l.Coordinates], scratch)
	}
	mapper.collect(gradient, byTerm)
}
