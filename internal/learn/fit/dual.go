package fit

import (
	"context"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
)

// A dual is one output's optimisation problem. It has a variable b for each of its
// rows. A held row stays among them with a cost of 0, so that every trial of a
// session has the same kernel matrix.
type dual struct {
	formulation *formulation
	pair        pair
	memory      *workspace
	rows        []int     // of its first group, and then of any second
	inFirst     int       // the number of rows in the first group
	costs       []float64 // of each of the rows

	// from is an earlier solution to start from. The costs have since been multiplied by growth.
	from   Output
	growth float64

	pause  time.Time         // see smo.Problem
	report func(gap float64) // may be nil
}

// dual returns the dual of an output, which takes its memory from a workspace.
func (f *formulation) dual(p pair, memory *workspace) dual {
	first := f.problem.Groups[p.first]
	rows := first
	if p.second != noGroup {
		second := f.problem.Groups[p.second]
		rows = memory.ints(len(first) + len(second))
		copy(rows, first)
		copy(rows[len(first):], second)
	}
	costs := memory.floats(len(rows))
	for i, row := range rows {
		costs[i] = f.costs[row]
	}
	return dual{formulation: f, pair: p, memory: memory, rows: rows, inFirst: len(first), costs: costs, growth: 1}
}

// trainingRows returns the rows that have a cost.
func (d dual) trainingRows() []int {
	rows := d.memory.ints(len(d.rows))[:0]
	for i, row := range d.rows {
		if d.costs[i] > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// solve solves d, whose kernel matrix is k. Unless it is stopped, it ends by reporting a gap of 0.
func (d dual) solve(ctx context.Context, k smo.Kernel) Output {
	o := d.minimise(ctx, k)
	if d.report != nil && o.status != smo.Stopped {
		d.report(0)
	}
	return o
}

// minimise hands d to the solver, as whichever of the five formulations applies.
func (d dual) minimise(ctx context.Context, k smo.Kernel) Output {
	f := d.formulation
	task := f.problem.Task
	hasFirst := number.Sum(d.costs[:d.inFirst]) > 0
	hasSecond := number.Sum(d.costs[d.inFirst:]) > 0

	var p smo.Problem
	switch {
	case !hasFirst || task == model.Classify && !hasSecond:
		return d.constantOutput(hasFirst, hasSecond)
	case task == model.Novelty:
		p = d.oneClass(f.nu)
	case task == model.Classify && f.nu > 0:
		p = d.nuSVC(f.nu)
	case task == model.Classify:
		p = d.cSVC()
	case f.nu > 0:
		p = d.nuSVR(f.nu)
		k = k.Doubled(len(d.rows))
	default:
		p = d.epsilonSVR(f.epsilon)
	}
	p.Tolerance = f.tolerance
	p.MaxSteps = f.maxSteps
	p.Pause = d.pause
	p.Progress = d.report
	if task == model.Novelty && !f.problem.Settings.Plain {
		return d.output(solveInclusively(ctx, p, k))
	}
	return d.output(d.memory.solve(ctx, p, k))
}

// cSVC has y = 1 and 0 <= b <= cost in the first class, and the negatives in the second.
func (d dual) cSVC() smo.Problem {
	p := d.signedBounds()
	for i := range p.Y {
		if i < d.inFirst {
			p.Y[i] = 1
		} else {
			p.Y[i] = -1
		}
	}
	p.Start = d.feasibleStart(p, 0)
	return p
}

// epsilonSVR has the scaled targets as y, and -cost <= b <= cost.
func (d dual) epsilonSVR(epsilon float64) smo.Problem {
	f := d.formulation
	p := smo.Problem{Y: make([]float64, len(d.rows)), Lower: negated(d.costs), Upper: d.costs, Epsilon: epsilon}
	for i, row := range d.rows {
		if d.costs[i] > 0 { // a held row's target plays no part
			p.Y[i] = f.scaler.Apply(f.problem.Y[row])
		}
	}
	p.Start = d.feasibleStart(p, 0)
	return p
}

// oneClass has y = 0 and 0 <= b <= cost, with the share nu of the costs as its sum.
func (d dual) oneClass(nu float64) smo.Problem {
	p := d.signedBounds()
	p.Start = d.feasibleStart(p, nu*number.Sum(d.costs))
	return p
}

// nuSVC has the bounds of cSVC and y = 0. Each class keeps half the share nu of
// the costs as its sum, or all that the smaller class has, should a fold leave it short.
func (d dual) nuSVC(nu float64) smo.Problem {
	p := d.signedBounds()
	p.Split = d.inFirst
	p.Start = d.earlierVariables()
	clip(p.Start, p.Lower, p.Upper, 1)
	lighterSide := min(number.Sum(d.costs[:d.inFirst]), number.Sum(d.costs[d.inFirst:]))
	repairSides(p, min(nu*number.Sum(d.costs)/2, lighterSide))
	return p
}

// nuSVR splits each b into a positive part, 0 <= b+ <= cost, and a negative part,
// -cost <= b- <= 0. The parts of each sign keep half the share nu of the costs as their sum.
func (d dual) nuSVR(nu float64) smo.Problem {
	n := len(d.rows)
	half := nu * number.Sum(d.costs) / 2
	whole := d.epsilonSVR(0)

	start := make([]float64, 2*n)
	positive, negative := start[:n], start[n:]
	lack := half
	for i, b := range whole.Start {
		positive[i] = max(b, 0)
		negative[i] = min(b, 0)
		lack -= positive[i]
	}
	// What the sums lack goes to both parts of a row, which leaves b as it is.
	for i := 0; i < n && lack > 0; i++ {
		both := min(lack, d.costs[i]-positive[i]+negative[i])
		positive[i] = min(positive[i]+both, d.costs[i])
		negative[i] = max(negative[i]-both, -d.costs[i])
		lack -= both
	}

	none := make([]float64, n)
	p := smo.Problem{
		Y:     slices.Concat(whole.Y, whole.Y),
		Lower: slices.Concat(none, whole.Lower),
		Upper: slices.Concat(whole.Upper, none),
		Split: n,
		Start: start,
	}
	repairSides(p, half)
	return p
}

// signedBounds has y = 0, and keeps the first group's variables positive and the second's negative.
func (d dual) signedBounds() smo.Problem {
	n := len(d.rows)
	p := smo.Problem{Y: d.memory.floats(n), Lower: d.memory.floats(n), Upper: d.memory.floats(n)}
	for i, cost := range d.costs {
		if i < d.inFirst {
			p.Upper[i] = cost
		} else {
			p.Lower[i] = -cost
		}
	}
	return p
}

// feasibleStart returns a point near d.from, within p's bounds and with the given
// sum. It returns nil for zero, which the solver starts from at no cost.
func (d dual) feasibleStart(p smo.Problem, total float64) []float64 {
	if len(d.from.rows) == 0 && total == 0 {
		return nil
	}
	b := d.earlierVariables()
	clip(b, p.Lower, p.Upper, d.growth)
	smo.Repair(b, p.Lower, p.Upper, total)
	if !slices.ContainsFunc(b, func(v float64) bool { return v != 0 }) {
		return nil
	}
	return b
}

// repairSides brings the sum of p's start to half before its split, and to -half after it.
func repairSides(p smo.Problem, half float64) {
	at := p.Split
	smo.Repair(p.Start[:at], p.Lower[:at], p.Upper[:at], half)
	smo.Repair(p.Start[at:], p.Lower[at:], p.Upper[at:], -half)
}

func negated(x []float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = -v
	}
	return y
}
