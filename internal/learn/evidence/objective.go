package evidence

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// An objective evaluates a criterion on batches of n rows, in buffers that it keeps.
type objective[T simd.Float] struct {
	isa             simd.ISA
	pool            *par.Pool
	criterion       Criterion
	data            Data
	lowest, highest []float64 // of each output's targets
	n               int

	batch   *gram.Batch[T]
	matrix  *linalg.Symmetric[T]
	inverse linalg.Inverse[T]
	inputs  []float64 // of the batch's rows, one after another
	points  []T
	pulls   []float64 // the gradient by the points

	panel, scaled, product []T // Z, Z D and Z D Z, for [LeaveOneOut]
}

func newObjective[T simd.Float](host gram.Host, d Data, s Settings, l Layer) *objective[T] {
	n := min(s.Batch, len(d.Rows))
	e := &objective[T]{
		isa:       host.ISA,
		pool:      host.Pool,
		criterion: s.Criterion,
		data:      d,
		n:         n,
		batch:     gram.NewBatch[T](host.ISA, s.Kernel),
		matrix:    linalg.NewSymmetric[T](n),
		inputs:    make([]float64, n*l.Inputs),
		points:    make([]T, n*l.Coordinates),
		pulls:     make([]float64, n*l.Coordinates),
	}
	for _, y := range d.Targets {
		e.lowest = append(e.lowest, slices.Min(y))
		e.highest = append(e.highest, slices.Max(y))
	}
	return e
}

// evaluate returns the criterion on some rows, and its gradient.
func (e *objective[T]) evaluate(ctx context.Context, at Fit, rows []int) (float64, Fit, error) {
	mapper := at.Layer.Mapper()
	e.project(mapper, rows)
	e.batch.Compute(e.points, e.n)
	ridge := at.Ridge()
	for i, row := range rows {
		linalg.SetRow(e.matrix, i, e.batch.Row(i), e.data.ridgeOf(row, ridge))
	}
	factor, err := linalg.Factorise(ctx, e.isa, e.pool, e.matrix)
	if err != nil {
		return 0, Fit{}, err
	}
	if err := factor.Invert(ctx, &e.inverse, 0); err != nil {
		return 0, Fit{}, err
	}

	criterion := e.likelihood
	if e.criterion == LeaveOneOut {
		criterion = e.leaveOneOut
	}
	value, w, err := criterion(factor, rows)
	if err != nil {
		return 0, Fit{}, err
	}
	gradient := at.zero()
	for i, diagonal := range e.weigh(w) {
		gradient.LogRidge += diagonal * e.data.ridgeOf(rows[i], ridge) / 2
	}
	e.batch.Gradient(e.pulls)
	e.backward(mapper, &gradient.Layer)
	return value, gradient, nil
}

// project sets the inputs and the points of some rows.
func (e *objective[T]) project(mapper *Mapper, rows []int) {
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

// weigh gives the batch the matrix W, and returns its diagonal.
func (e *objective[T]) weigh(w sensitivity[T]) []float64 {
	terms := len(w.right)
	lanes := simd.Pad(e.n)
	panel := make([]T, lanes*terms)
	for k, right := range w.right {
		for i, v := range right {
			panel[simd.PanelIndex(i, terms)+k*simd.Strip] = T(v)
		}
	}
	diagonal := make([]float64, e.n)
	own := make([]T, terms)
	outer := make([]T, lanes)
	minus := make([]T, lanes)
	for i := range e.n {
		for k, left := range w.left {
			own[k] = T(left[i])
		}
		clear(outer)
		simd.OpsOf[T](e.isa).AddProduct(outer, panel, own, lanes, terms)
		w.minus(minus, i)
		e.batch.Weigh(i, outer, minus)
		diagonal[i] = float64(outer[i] - minus[i])
	}
	return diagonal
}

// backward takes the gradient by the points back to the layer's parameters.
func (e *objective[T]) backward(mapper *Mapper, gradient *Layer) {
	l := mapper.layer
	byTerm := make([]float64, len(l.Terms))
	scratch := make([]float64, l.Coordinates)
	for i := range e.n {
		x := e.inputs[i*l.Inputs:][:l.Inputs]
		mapper.backward(gradient, byTerm, x, e.pulls[i*l.Coordinates:][:l.Coordinates], scratch)
	}
	mapper.collect(gradient, byTerm)
}
