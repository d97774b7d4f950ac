package smo

import (
	"context"

	"github.com/kernwright/kernwright/internal/number"
)

// An Approach is another way towards the optimum, which some kernels have. The solver goes on
// from where it ends, so it changes the time taken and not the rule for convergence.
type Approach struct {
	// Patience is the number of steps that the solver takes first, in case they are enough.
	Patience int
	// Run returns a point within p's bounds, whose sums may be a little off, and the steps
	// that it took, which are fewer than any MaxSteps. If it finds no point, it returns nil and 0.
	Run func(ctx context.Context, p *Problem) (b []float64, steps int)
}

// solveWithApproach solves p by way of k's approach.
func solveWithApproach(ctx context.Context, p Problem, k Kernel) Solution {
	patience := k.Approach.Patience
	if p.MaxSteps > 0 && p.MaxSteps <= patience {
		return solve(ctx, &p, k)
	}
	taken := 0
	moveOn := func(b []float64, steps int) {
		p.Start = b
		taken += steps
		if p.MaxSteps > 0 {
			p.MaxSteps -= steps
		}
	}

	var first Solution
	if patience > 0 {
		brief := p
		brief.MaxSteps = patience
		first = solve(ctx, &brief, k)
		if first.Status != Stalled || first.Steps < patience {
			return first
		}
		moveOn(first.B, first.Steps)
	}
	if b, steps := k.Approach.Run(ctx, &p); b != nil {
		p.restoreSums(b)
		moveOn(b, steps)
	}
	s := solve(ctx, &p, k)
	if s.Product == nil && first.Product != nil { // there was no time to judge the new start
		first.Status = Stopped
		return first
	}
	s.Steps += taken
	return s
}

// restoreSums gives each side of b the sum that it has at the start.
func (p *Problem) restoreSums(b []float64) {
	for _, side := range [][2]int{{0, p.Split}, {p.Split, len(b)}} {
		from, to := side[0], side[1]
		var sum float64
		if p.Start != nil {
			sum = number.Sum(p.Start[from:to])
		}
		Repair(b[from:to], p.Lower[from:to], p.Upper[from:to], sum)
	}
}
