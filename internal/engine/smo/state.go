package smo

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// state is a feasible point with its residual.
type state struct {
	*Problem
	b, r  []float64
	edges []edge
	all   []int // 0, 1, 2, ...
	steps int

	start []float64 // the warm start, until its residual is known
}

// An edge is what turns a residual into up and down. A variable at a bound
// gets -Inf for up or +Inf for down, so that no search picks it.
type edge struct{ up, down float64 }

func newState(p *Problem) *state {
	n := len(p.Y)
	s := &state{Problem: p, b: make([]float64, n), r: slices.Clone(p.Y), edges: make([]edge, n), all: make([]int, n), start: p.Start}
	for i := range n {
		s.all[i] = i
		s.set(i, 0)
	}
	return s
}

func (s *state) set(i int, b float64) { s.b[i], s.edges[i] = b, s.boundsOf(i).edge(b, s.Epsilon) }

type bounds struct{ lower, upper float64 }

func (p *Problem) boundsOf(i int) bounds { return bounds{p.Lower[i], p.Upper[i]} }

func (limits bounds) edge(b, epsilon float64) edge {
	e := edge{-epsilon, epsilon}
	if b > 0 {
		e.down = e.up
	} else if b < 0 {
		e.up = e.down
	}
	if b >= limits.upper {
		e.up = math.Inf(-1)
	}
	if b <= limits.lower {
		e.down = math.Inf(1)
	}
	return e
}

func (s *state) up(i int) float64   { return s.r[i] + s.edges[i].up }
func (s *state) down(i int) float64 { return s.r[i] + s.edges[i].down }

// free reports whether b_i lies strictly between its bounds and off the kink at 0.
func (s *state) free(i int) bool { return s.edges[i].up == s.edges[i].down && s.b[i] != 0 }

// snap puts on its bound, or at 0, each variable that only the rounding of sums has
// kept from there. Were it the one free variable, it would pull the bias from the
// middle of the gap to an end. Such a move is too small to show in the residual.
func (s *state) snap(largestValue float64) {
	crumb := min(0x1p-40*largest(s.b), 0x1p-14*s.Tolerance/largestValue)
	for i, b := range s.b {
		nearest := 0.0
		if b > s.Upper[i]/2 {
			nearest = s.Upper[i]
		} else if b < s.Lower[i]/2 {
			nearest = s.Lower[i]
		}
		if math.Abs(b-nearest) <= crumb {
			s.set(i, nearest)
		}
	}
}

// bias is the mean value of a side's free rows, or else the middle of its gap.
func (s *state) bias(rows []int, e ends) float64 {
	var sum, count float64
	for _, i := range rows {
		if s.free(i) {
			sum, count = sum+s.up(i), count+1
		}
	}
	if count > 0 {
		return sum / count
	}
	return e.middle()
}

// objective uses Kb = y - r.
func (s *state) objective() float64 {
	var sum float64
	for i, b := range s.b {
		sum += s.Epsilon*math.Abs(b) - b*(s.Y[i]+s.r[i])/2
	}
	return sum
}

func spread(values []float64) float64 {
	var mean, spread float64
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		spread += math.Abs(v-mean) / n
	}
	return spread
}

// change returns the entries in which b differs from base, which is zero if nil.
func change(b, base []float64) (columns []int, weights []float64) {
	for i, v := range b {
		if base != nil {
			v -= base[i]
		}
		if v != 0 {
			columns, weights = append(columns, i), append(weights, v)
		}
	}
	return columns, weights
}

// moveTo goes to the point b, and works out its residual from that of a known
// point: base, or zero if that is nil. On an error it changes nothing.
func moveTo[T simd.Float](ctx context.Context, s *state, k Matrix[T], b, base, baseResidual []float64) error {
	product := make([]float64, len(b))
	columns, weights := change(b, base)
	if err := k.Multiply(ctx, product, columns, weights); err != nil {
		return err
	}
	for i, v := range b {
		s.set(i, v)
		s.r[i] = baseResidual[i] - product[i]
	}
	return nil
}
