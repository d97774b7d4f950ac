package smo

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/simd"
)

// A tile is the problem on one working set, with its kernel matrix in full.
type tile[T simd.Float] struct {
	ops  *simd.Ops[T]
	rows []int
	b    []float64

	// up and down are taken from the middle of the gap and divided by unit, the
	// gap's width, so that float32 resolves them however small the gap is.
	up, down []T
	unit     float64

	k, diagonal, gains []T

	columns []int
	weights []float64
}

// minCurvature stands in where a pair's curvature is not positive, as in LIBSVM.
const minCurvature = 1e-12

// load sets up the tile for rows that include the two ends of the gap.
func (t *tile[T]) load(ctx context.Context, s *state, k Matrix[T], rows []int, top, bottom float64) error {
	lanes := simd.Pad(len(rows))
	t.rows, t.unit, t.b = rows, top-bottom, t.b[:0]
	t.up, t.down, t.diagonal, t.gains = sized(t.up, lanes), sized(t.down, lanes), sized(t.diagonal, lanes), sized(t.gains, lanes)
	t.k = sized(t.k, len(rows)*lanes)
	if err := k.Square(ctx, t.k, lanes, rows); err != nil {
		return err
	}
	middle := top/2 + bottom/2
	for a, i := range rows {
		t.b = append(t.b, s.b[i])
		t.up[a], t.down[a] = T((s.up(i)-middle)/t.unit), T((s.down(i)-middle)/t.unit)
		t.diagonal[a] = t.row(a)[a]
		clear(t.row(a)[len(rows):])
	}
	for a := len(rows); a < lanes; a++ {
		t.up[a], t.down[a], t.diagonal[a] = T(math.Inf(-1)), T(math.Inf(1)), 0
	}
	return nil
}

func sized[T simd.Float](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

func (t *tile[T]) row(a int) []T { return t.k[a*len(t.up):][:len(t.up)] }

// solve moves pairs until the tile's gap is the given share of what it was, and
// returns their number. It gives up early, as the residual outside may by then
// point to better variables.
func (t *tile[T]) solve(p *Problem, share float64) (steps int) {
	top, bottom := slices.Max(t.up), slices.Min(t.down)
	for ; float64(top-bottom) >= share && steps < 20*len(t.up); steps++ {
		i := t.ops.Find(t.up, top)
		best := t.ops.Gains(t.gains, t.down, t.diagonal, t.row(i), top, t.diagonal[i], minCurvature)
		if best == 0 || math.IsNaN(float64(best)) {
			break
		}
		j := t.ops.Find(t.gains, best)

		// The step stops at a bound, or at the kink of |b| at 0.
		ceiling, floor := p.Upper[t.rows[i]], p.Lower[t.rows[j]]
		if t.b[i] < 0 && p.Epsilon > 0 {
			ceiling = 0
		}
		if t.b[j] > 0 && p.Epsilon > 0 {
			floor = 0
		}
		curvature := max(float64(t.diagonal[i])+float64(t.diagonal[j])-2*float64(t.row(i)[j]), minCurvature)
		step := min(float64(top-t.down[j])*t.unit/curvature, ceiling-t.b[i], t.b[j]-floor)

		bi, bj := min(t.b[i]+step, ceiling), max(t.b[j]-step, floor)
		if step == ceiling-t.b[i] {
			bi = ceiling
		}
		if step == t.b[j]-floor {
			bj = floor
		}
		t.set(p, i, bi, float64(t.up[i]), p.edgeAt(t.rows[i], t.b[i]).up)
		t.set(p, j, bj, float64(t.down[j]), p.edgeAt(t.rows[j], t.b[j]).down)
		top, bottom = t.ops.Shift(t.up, t.down, t.row(i), t.row(j), T(step/t.unit))
	}
	return steps
}

// set moves variable a to b, given its value on the side that it moves along,
// and the edge that is part of that value.
func (t *tile[T]) set(p *Problem, a int, b, value, was float64) {
	e := p.edgeAt(t.rows[a], b)
	t.b[a], t.up[a], t.down[a] = b, T(value+(e.up-was)/t.unit), T(value+(e.down-was)/t.unit)
}

// moves returns the variables that the tile has changed, and by how much.
func (t *tile[T]) moves(s *state) (columns []int, weights []float64) {
	t.columns, t.weights = t.columns[:0], t.weights[:0]
	for a, i := range t.rows {
		if t.b[a] != s.b[i] {
			t.columns, t.weights = append(t.columns, i), append(t.weights, t.b[a]-s.b[i])
		}
	}
	return t.columns, t.weights
}
