package smo

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A tile is the problem on one working set, with its kernel matrix in full.
type tile[T simd.Float] struct {
	ops  *simd.Ops[T]
	rows []int // those of the first side, then those of the second
	b    []float64
	// bounds are copied, as looking them up in the problem would miss the cache at every step.
	bounds  []bounds
	epsilon float64
	sides   [2]tileSide[T]
	unit    float64 // the gap's width

	stride             int
	k, diagonal, gains []T

	columns []int
	weights []float64
}

// A tileSide is a run of a tile's variables whose sum is fixed.
type tileSide[T simd.Float] struct {
	first, count int
	// up and down are taken from the middle of the gap and divided by its width,
	// so that float32 resolves them however small the gap is.
	up, down    []T
	top, bottom T
}

// of returns the side's lanes of a vector over the whole tile.
func (side *tileSide[T]) of(x []T) []T { return x[side.first:][:len(side.up)] }

// minCurvature stands in where a pair's curvature is not positive, as in LIBSVM.
const minCurvature = 1e-12

// load sets up the tile for rows that include the two ends of the gap.
func (t *tile[T]) load(ctx context.Context, s *state, k Matrix[T], sides [2][]int, g gap) error {
	t.rows, t.unit, t.b = append(append(t.rows[:0], sides[0]...), sides[1]...), g.width(), t.b[:0]
	t.bounds, t.epsilon = t.bounds[:0], s.Epsilon
	n := len(t.rows)
	t.stride = simd.Pad(len(sides[0]) + simd.Pad(len(sides[1])))
	t.k, t.diagonal, t.gains = sized(t.k, n*t.stride), sized(t.diagonal, t.stride), sized(t.gains, t.stride)
	if err := k.Square(ctx, t.k, t.stride, t.rows); err != nil {
		return err
	}
	clear(t.diagonal[n:])
	for a, i := range t.rows {
		t.b, t.diagonal[a] = append(t.b, s.b[i]), t.row(a)[a]
		t.bounds = append(t.bounds, s.boundsOf(i))
		clear(t.row(a)[n:])
	}
	t.sides[1].first = len(sides[0])
	for side, rows := range sides {
		t.sides[side].load(s, rows, g[side].middle(), t.unit)
	}
	return nil
}

func (side *tileSide[T]) load(s *state, rows []int, middle, unit float64) {
	lanes := simd.Pad(len(rows))
	side.count = len(rows)
	side.up, side.down = sized(side.up, lanes), sized(side.down, lanes)
	side.top, side.bottom = T(math.Inf(-1)), T(math.Inf(1))
	for a := len(rows); a < lanes; a++ {
		side.up[a], side.down[a] = side.top, side.bottom
	}
	for a, i := range rows {
		side.up[a], side.down[a] = T((s.up(i)-middle)/unit), T((s.down(i)-middle)/unit)
		side.top, side.bottom = max(side.top, side.up[a]), min(side.bottom, side.down[a])
	}
}

func sized[T simd.Float](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

func (t *tile[T]) row(a int) []T { return t.k[a*t.stride:][:t.stride] }

// solve moves pairs until the tile's gap is the given share of what it was, or it
// has taken so many steps for each row. It returns their number.
func (t *tile[T]) solve(share float64, stepsEach int) (steps int) {
	for ; steps < stepsEach*t.stride; steps++ {
		s, other := &t.sides[0], &t.sides[1]
		if other.top-other.bottom > s.top-s.bottom {
			s, other = other, s
		}
		if !(float64(s.top-s.bottom) >= share) {
			break
		}
		i := s.first + t.ops.Find(s.up, s.top)
		gains := s.of(t.gains)
		best := t.ops.Gains(gains, s.down, s.of(t.diagonal), s.of(t.row(i)), s.top, t.diagonal[i], minCurvature)
		if best == 0 || math.IsNaN(float64(best)) {
			break
		}
		j := s.first + t.ops.Find(gains, best)

		step := T(t.move(s, i, j) / t.unit)
		s.top, s.bottom = t.ops.Shift(s.up, s.down, s.of(t.row(i)), s.of(t.row(j)), step)
		if len(other.up) > 0 {
			other.top, other.bottom = t.ops.Shift(other.up, other.down, other.of(t.row(i)), other.of(t.row(j)), step)
		}
	}
	return steps
}

// freezeUnmoved keeps the variables that have not yet moved where they are.
func (t *tile[T]) freezeUnmoved(s *state) {
	for at := range t.sides {
		side := &t.sides[at]
		side.top, side.bottom = T(math.Inf(-1)), T(math.Inf(1))
		for a := range side.count {
			if t.b[side.first+a] == s.b[t.rows[side.first+a]] {
				side.up[a], side.down[a] = T(math.Inf(-1)), T(math.Inf(1))
			}
			side.top, side.bottom = max(side.top, side.up[a]), min(side.bottom, side.down[a])
		}
	}
}

// move raises variable i and lowers j by the best step, which it returns. The
// step stops at a bound, or at the kink of |b| at 0.
func (t *tile[T]) move(s *tileSide[T], i, j int) float64 {
	ceiling, floor := t.bounds[i].upper, t.bounds[j].lower
	if t.b[i] < 0 && t.epsilon > 0 {
		ceiling = 0
	}
	if t.b[j] > 0 && t.epsilon > 0 {
		floor = 0
	}
	up, down := s.up[i-s.first], s.down[j-s.first]
	curvature := max(float64(t.diagonal[i])+float64(t.diagonal[j])-2*float64(t.row(i)[j]), minCurvature)
	step := min(float64(up-down)*t.unit/curvature, ceiling-t.b[i], t.b[j]-floor)

	bi, bj := min(t.b[i]+step, ceiling), max(t.b[j]-step, floor)
	if step == ceiling-t.b[i] {
		bi = ceiling
	}
	if step == t.b[j]-floor {
		bj = floor
	}
	t.set(s, i, bi, float64(up), t.bounds[i].edge(t.b[i], t.epsilon).up)
	t.set(s, j, bj, float64(down), t.bounds[j].edge(t.b[j], t.epsilon).down)
	return step
}

// set moves variable a to b, given its value in the direction that it moves,
// and the edge that is part of that value.
func (t *tile[T]) set(s *tileSide[T], a int, b, value, was float64) {
	e := t.bounds[a].edge(b, t.epsilon)
	t.b[a], s.up[a-s.first], s.down[a-s.first] = b, T(value+(e.up-was)/t.unit), T(value+(e.down-was)/t.unit)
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
