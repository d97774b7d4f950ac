package linear

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
)

// goalShare is the share of the tolerance that a violation may be. The gap is at most two of them.
const goalShare = 0.45

// A dual is a problem of package smo on the way to its optimum. Its variables are
// multiplied by the rate, which leaves the kernel XX'.
//
// On the way, a side's sum may be off by an excess. Where there is none, the rows may be
// shifted by any one vector. So both methods work on the rows less their mean, which are
// far less alike, and have
//
//	w = X'b - excess * mean
type dual struct {
	*Matrix
	problem   *smo.Problem
	variables []variable // without those whose bounds are both 0
	mean      []float64  // of a sample of the rows

	w            []float64
	bias, excess [2]float64 // of each side
	moves        int        // of single variables
}

func newDual(m *Matrix, p *smo.Problem) *dual {
	d := &dual{Matrix: m, problem: p, variables: make([]variable, 0, len(p.Y)), w: make([]float64, m.columns())}
	for _, i := range m.inOrderOfRows(len(p.Y)) {
		if p.Lower[i] == p.Upper[i] {
			continue
		}
		v := variable{index: int32(i), row: m.row(i % len(m.Members)), y: p.Y[i]}
		v.lower = m.Rate * p.Lower[i]
		v.upper = m.Rate * p.Upper[i]
		if p.Split > 0 && i >= p.Split {
			v.side = 1
		}
		if p.Start != nil && p.Start[i] != 0 {
			v.b = m.Rate * p.Start[i]
			rows.AddScaled(d.w, v.b, v.row)
		}
		d.variables = append(d.variables, v)
	}
	d.findMean()
	return d
}

// inOrderOfRows lists so many variables in the order in which their rows lie in memory, where they
// are far quicker to read. It merges two rising runs, as two classes or two sides give.
func (m *Matrix) inOrderOfRows(variables int) []int {
	rowOf := func(i int) int { return m.Members[i%len(m.Members)] }
	split := 1
	for split < variables && rowOf(split-1) < rowOf(split) {
		split++
	}
	order := make([]int, 0, variables)
	first, second := 0, split
	for range variables {
		if second == variables || first < split && rowOf(first) < rowOf(second) {
			order = append(order, first)
			first++
		} else {
			order = append(order, second)
			second++
		}
	}
	return order
}

func (d *dual) findMean() {
	const sampled = 1024
	sample := seq.Spaced(len(d.variables), sampled)
	d.mean = make([]float64, len(d.w))
	for _, i := range sample {
		rows.AddScaled(d.mean, 1/float64(len(sample)), d.variables[i].row)
	}
}

// point returns the variables as the problem has them, or nil if they have overflowed.
func (d *dual) point() []float64 {
	p := d.problem
	b := make([]float64, len(p.Y))
	for _, v := range d.variables {
		switch i := v.index; v.b {
		case v.lower:
			b[i] = p.Lower[i]
		case v.upper:
			b[i] = p.Upper[i]
		default:
			b[i] = min(max(v.b/d.Rate, p.Lower[i]), p.Upper[i])
		}
	}
	if !number.AllFinite(b...) || !number.Finite(floats.Sum(d.w)) {
		return nil
	}
	return b
}

// findResiduals brings every variable's residual up to date.
func (d *dual) findResiduals() {
	if !slices.ContainsFunc(d.w, func(w float64) bool { return w != 0 }) {
		for i := range d.variables {
			v := &d.variables[i]
			v.r = v.y - d.bias[v.side]
		}
		return
	}
	d.inParallel(len(d.variables), func(from, to int) {
		for i := from; i < to; i++ {
			v := &d.variables[i]
			v.r = v.y - rows.Dot(v.row, d.w) - d.bias[v.side]
		}
	})
}

// fitBiases moves each side's bias to the middle of its gap, given the residuals.
func (d *dual) fitBiases() {
	none := math.Inf(-1)
	top, bottom := [2]float64{none, none}, [2]float64{none, none}
	for i := range d.variables {
		v := &d.variables[i]
		rising, falling := v.gains(v.r, d.problem.Epsilon)
		top[v.side] = max(top[v.side], rising)
		bottom[v.side] = max(bottom[v.side], falling)
	}
	var shift [2]float64
	for side := range shift {
		switch {
		case top[side] > none && bottom[side] > none:
			shift[side] = (top[side] - bottom[side]) / 2
		case top[side] > none:
			shift[side] = top[side]
		case bottom[side] > none:
			shift[side] = -bottom[side]
		}
		d.bias[side] += shift[side]
	}
	for i := range d.variables {
		v := &d.variables[i]
		v.r -= shift[v.side]
	}
}

// worstViolation returns the largest violation at the residuals, and reports the gap that it bounds.
func (d *dual) worstViolation() float64 {
	var worst float64
	for i := range d.variables {
		v := &d.variables[i]
		worst = max(worst, v.violation(v.r, d.problem.Epsilon))
	}
	if d.problem.Progress != nil {
		d.problem.Progress(2 * worst)
	}
	return worst
}

// goal is the violation below which the work is done.
func (d *dual) goal() float64 { return goalShare * d.problem.Tolerance }

// steps counts as the solver does, which moves two variables at a time.
func (d *dual) steps() int { return (d.moves + 1) / 2 }

func (d *dual) outOfSteps() bool { return d.problem.MaxSteps > 0 && d.steps() >= d.problem.MaxSteps }

// mustStop reports whether the time or the steps have run out.
func (d *dual) mustStop(ctx context.Context) bool {
	pause := d.problem.Pause
	return ctx.Err() != nil || d.outOfSteps() || !pause.IsZero() && time.Now().After(pause)
}
