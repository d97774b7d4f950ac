package fit

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/model"
)

// A dual is one output's problem, on the rows of one group or of two in order.
type dual []int

// duals returns one for each pair of classes, or else one for all the rows.
func (p *Problem) duals() []dual {
	if p.Task != model.Classify {
		return []dual{{0}}
	}
	var duals []dual
	for first := range p.Labels {
		for second := first + 1; second < len(p.Labels); second++ {
			duals = append(duals, dual{first, second})
		}
	}
	return duals
}

func (p *Problem) rows(d dual) []int {
	if len(d) == 1 {
		return p.groups[d[0]]
	}
	return slices.Concat(p.groups[d[0]], p.groups[d[1]])
}

// An instance is a dual with its numbers. Each of the five formulations is a
// method that hands it to the solver, in the form that package smo states.
type instance struct {
	smo.Problem
	kernel smo.Kernel
	cost   []float64 // of each row
	first  int       // the number of rows in the first group
	// from is an earlier solution or zero, whose costs have since grown by growth.
	from   []float64
	growth float64
}

// cSVC has y = 1 and 0 <= b <= cost in the first class, and the negatives in the second.
func (in *instance) cSVC() {
	in.signBounds()
	for i := range in.Y {
		if in.Y[i] = 1; i >= in.first {
			in.Y[i] = -1
		}
	}
	in.start(0)
}

// epsilonSVR has -cost <= b <= cost.
func (in *instance) epsilonSVR(y []float64, epsilon float64) {
	in.Y, in.Lower, in.Upper, in.Epsilon = y, negated(in.cost), in.cost, epsilon
	in.start(0)
}

// oneClass has y = 0 and 0 <= b <= cost, with the share nu of the costs as its sum.
func (in *instance) oneClass(nu float64) {
	in.signBounds()
	in.start(nu * sum(in.cost))
}

// nuSVC has the bounds of cSVC and y = 0. Each class keeps half the share nu of
// the costs as its sum, or all that the smaller class has, should a fold leave it short.
func (in *instance) nuSVC(nu float64) {
	in.signBounds()
	half := min(nu*sum(in.cost)/2, sum(in.cost[:in.first]), sum(in.cost[in.first:]))
	in.Split, in.Start = in.first, clip(in.from, in.Lower, in.Upper, 1)
	in.repairSides(half)
}

// nuSVR has b = a - a', with 0 <= a, a' <= cost. Each of the two keeps half the
// share nu of the costs as its sum.
func (in *instance) nuSVR(y []float64, nu float64) {
	n, half := len(y), nu*sum(in.cost)/2
	in.epsilonSVR(y, 0)
	start, lack := make([]float64, 2*n), half
	for i, b := range in.Start {
		start[i], start[n+i], lack = max(b, 0), min(b, 0), lack-max(b, 0)
	}
	// What the sums lack goes to both variables of a row, which leaves b as it is.
	for i := 0; i < n && lack > 0; i++ {
		both := min(lack, in.cost[i]-start[i]+start[n+i])
		start[i], start[n+i], lack = min(start[i]+both, in.cost[i]), max(start[n+i]-both, -in.cost[i]), lack-both
	}
	zeros := make([]float64, n)
	in.Y, in.Lower, in.Upper = slices.Concat(y, y), slices.Concat(zeros, in.Lower), slices.Concat(in.Upper, zeros)
	in.Split, in.Start, in.kernel = n, start, in.kernel.Doubled(n)
	in.repairSides(half)
}

// signBounds keeps the first group's variables positive and the second's negative.
func (in *instance) signBounds() {
	n := len(in.cost)
	in.Y, in.Lower, in.Upper = make([]float64, n), make([]float64, n), make([]float64, n)
	copy(in.Upper, in.cost[:in.first])
	copy(in.Lower[in.first:], negated(in.cost[in.first:]))
}

// start picks a feasible point with the given sum.
func (in *instance) start(total float64) {
	b := clip(in.from, in.Lower, in.Upper, in.growth)
	if repair(b, in.Lower, in.Upper, total); slices.ContainsFunc(b, func(v float64) bool { return v != 0 }) {
		in.Start = b
	}
}

func (in *instance) repairSides(half float64) {
	at := in.Split
	repair(in.Start[:at], in.Lower[:at], in.Upper[:at], half)
	repair(in.Start[at:], in.Lower[at:], in.Upper[at:], -half)
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func negated(x []float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = -v
	}
	return y
}
