package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A newton takes proximal steps on the dual. Each adds (b - anchor)^2 width / (2 span) for
// each variable, anchored where it stands. A variable then follows from its residual r:
//
//	b = nearest(anchor + span r / width)
//
// In w and the biases, that is the primal problem with each hinge rounded over the width. It
// is quadratic in pieces, so Newton's method solves it exactly, whatever the scales of the
// columns and the cost. It leaves no violation above the width, which narrows at each step.
type newton struct {
	*dual
	width   float64
	active  []term
	hessian *hessian
	// gradient is w - X'b + excess * mean. That of a bias is -excess.
	gradient []float64

	crossing []term // scratch
}

// A term is a variable in a proximal step.
type term struct {
	*variable
	anchor float64
	fall   float64 // of the residual, over a whole Newton step
}

// A direction is a whole Newton step.
type direction struct {
	w    []float64
	bias [2]float64
}

const (
	// narrowing is the factor by which the width falls at each proximal step.
	narrowing = 0.2
	// These limits are met only where rounding has taken over.
	maxProximalSteps, maxNewtonSteps = 40, 200
)

// descendByNewton goes on to the goal. If it must stop first, it leaves b as it was,
// since X'b may be far from w on the way.
func (d *dual) descendByNewton(ctx context.Context) {
	start := make([]float64, len(d.variables))
	for i := range start {
		start[i] = d.variables[i].b
	}
	moves := d.moves

	n := &newton{dual: d, hessian: newHessian(d), gradient: make([]float64, len(d.w))}
	stopped := n.narrow(ctx)
	if stopped {
		for i, b := range start {
			d.variables[i].b = b
		}
		d.moves = moves
	}
}

func (n *newton) narrow(ctx context.Context) (stopped bool) {
	worst := n.begin()
	exact := true
	margin := n.width
	for step := range maxProximalSteps {
		if n.mustStop(ctx) {
			return true
		}
		if exact && worst < n.goal() {
			break
		}
		n.activate(margin)
		if step > 0 {
			n.extrapolate(ctx)
		}
		exact = n.proximalStep(ctx, min(n.width, worst) > n.goal())
		n.findResiduals()
		worst = n.worstViolation()
		margin = max(n.width, worst)
		if worst <= 2*n.width { // or else a variable was wrongly set aside
			n.width = max(narrowing*n.width, n.goal()/2)
		}
	}
	return false
}

// begin finds the residuals and the first width, and returns the worst violation.
func (n *newton) begin() (worst float64) {
	n.findResiduals()
	n.fitBiases()
	worst = n.worstViolation()
	n.width = 2 * worst

	// A small change in b can take w far off, and the method may start from any w.
	y := n.problem.Y
	if targets := slices.Max(y) - slices.Min(y); targets > 0 && worst > targets {
		floats.ScaleTo(n.gradient, -1, n.w)
		clear(n.w)
		n.bias = [2]float64{}
		n.findResiduals()
		n.width = targets
	}
	return worst
}

// activate anchors the variables whose residuals are within the margin of moving them.
func (n *newton) activate(margin float64) {
	n.active = n.active[:0]
	for i := range n.variables {
		v := &n.variables[i]
		if v.inHessian || v.violation(v.r, n.problem.Epsilon) > -margin {
			n.active = append(n.active, term{variable: v, anchor: v.b})
		}
	}
}

// extrapolate takes a whole Newton step as if the free variables had no bounds. A narrower width
// throws most of them on to a bound, and Newton steps would then win them back one by one.
func (n *newton) extrapolate(ctx context.Context) {
	n.hessian.update(ctx, n.active)
	n.moveEach(func(t *term) float64 {
		if !t.inHessian {
			return t.b
		}
		return t.b + t.span()/n.width*(t.r-math.Copysign(n.problem.Epsilon, t.b))
	})
	n.advance(n.aim(ctx), 1)
}

// proximalStep takes Newton steps until one stays on its piece, and reports whether it got
// there. A rough one ends as soon as a whole step is small beside the width.
func (n *newton) proximalStep(ctx context.Context, rough bool) (exact bool) {
	const roughShare, negligibleShare = 0.5, 1e-9
	n.follow()
	for range maxNewtonSteps {
		if n.mustStop(ctx) {
			break
		}
		n.hessian.update(ctx, n.active)
		step := n.aim(ctx)
		length, largestFall := n.search(step)
		n.advance(step, length)
		n.follow()
		if len(n.crossing) == 0 || largestFall <= negligibleShare*n.width {
			return true
		}
		if rough && length == 1 && largestFall <= roughShare*n.width {
			break
		}
	}
	return false
}

// aim returns the Newton step, and finds each term's fall.
func (n *newton) aim(ctx context.Context) direction {
	step := n.hessian.solve(ctx, n.width, n.gradient)
	n.inParallel(len(n.active), func(from, to int) {
		for i := from; i < to; i++ {
			t := &n.active[i]
			t.fall = rows.Dot(t.row, step.w) + step.bias[t.side]
		}
	})
	return step
}

// advance moves w, the biases and the residuals along a step.
func (n *newton) advance(step direction, length float64) {
	floats.AddScaled(n.w, length, step.w)
	floats.AddScaled(n.gradient, length, step.w)
	floats.AddScaled(n.bias[:], length, step.bias[:])
	for _, t := range n.active {
		t.r -= length * t.fall
	}
}

// follow moves the variables to where their residuals put them.
func (n *newton) follow() { n.moveEach(func(t *term) float64 { return n.valueAt(t, 0) }) }

func (n *newton) moveEach(to func(*term) float64) {
	var total float64
	for i := range n.active {
		t := &n.active[i]
		b := to(t)
		if b == t.b {
			continue
		}
		change := b - t.b
		t.b = b
		rows.AddScaled(n.gradient, -change, t.row)
		n.excess[t.side] += change
		total += change
		n.moves++
	}
	floats.AddScaled(n.gradient, total, n.mean)
}

// valueAt returns a term's b after a Newton step of some length.
func (n *newton) valueAt(t *term, length float64) float64 {
	reach := t.span() / n.width
	return t.nearest(t.anchor+reach*(t.r-length*t.fall), reach*n.problem.Epsilon)
}

// search returns a length of at most 1 that about minimises the objective along a step, and the
// largest fall of a variable that moves. It lists those that cross to another piece.
func (n *newton) search(step direction) (length, largestFall float64) {
	// The slope is first + curvature * length, and what the crossing variables add.
	excess := n.excess[:]
	first := floats.Dot(n.gradient, step.w) - floats.Dot(excess, step.bias[:])
	first -= floats.Sum(excess) * floats.Dot(n.mean, step.w)
	curvature := floats.Dot(step.w, step.w)
	n.crossing = n.crossing[:0]
	for i := range n.active {
		t := &n.active[i]
		b := n.valueAt(t, 1)
		if b == t.b {
			continue
		}
		largestFall = max(largestFall, math.Abs(t.fall))
		if t.isFree(t.b) && t.isFree(b) && b*t.b > 0 {
			curvature -= (b - t.b) * t.fall
		} else {
			n.crossing = append(n.crossing, *t)
		}
	}
	if len(n.crossing) == 0 {
		return 1, largestFall
	}
	return flatPoint(first, func(length float64) float64 {
		slope := first + curvature*length
		for i := range n.crossing {
			t := &n.crossing[i]
			slope -= (n.valueAt(t, length) - t.b) * t.fall
		}
		return slope
	}), largestFall
}

// flatPoint returns a length up to 1 at which a rising slope is near 0, or 1 if it is still falling there.
func flatPoint(first float64, slopeAt func(length float64) float64) float64 {
	const flatShare, maxHalvings = 0.1, 60
	flat := flatShare * math.Abs(first)
	if slopeAt(1) <= flat {
		return 1
	}
	short, long := 0.0, 1.0
	for range maxHalvings {
		middle := (short + long) / 2
		switch slope := slopeAt(middle); {
		case slope > flat:
			long = middle
		case slope < -flat:
			short = middle
		default:
			return middle
		}
	}
	return short
}
