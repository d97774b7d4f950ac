package smo

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

const (
	// The solver aims for the first share of the tolerance, which leaves the second for the rounding of K.
	aimShare, roundingShare = 0.9, 0.1
	// safety allows for each end of the gap being off, and by more than the worst error in a sample.
	safety = 3
	// sumRounding is the relative error to expect of a long float64 sum.
	sumRounding = 0x1p-46
)

// descendInSingle is descend in float32. It reports whether float64 must refine the result.
func (s *state) descendInSingle(ctx context.Context, k Kernel) (status Status, refine bool) {
	// A gap below this many rounding errors is beyond float32, which then stops there.
	const resolution = 10
	aim := aimShare * s.problem.Tolerance
	reachable := max(aim, resolution*k.Rounding)
	status = descend(ctx, s, k.Single, k.ISA.Single, reachable)
	if status != Converged {
		return status, status == Stalled
	}
	return status, reachable > aim || !s.accurate(ctx, k, roundingShare*s.problem.Tolerance)
}

// accurate reports whether a gap from the float32 residual is within slack of the true one.
func (s *state) accurate(ctx context.Context, k Kernel, slack float64) bool {
	// One bad value could spoil a row that the sample misses.
	if largest(s.b)*k.Rounding > slack {
		return false
	}
	worst, err := s.residualError(ctx, k.Double)
	return err == nil && safety*worst <= slack
}

// descendInDouble is descend in float64, whose digits can run out too: with a
// huge kernel or cost, the residual is a small difference of large terms. The
// status is then Stalled, and noise is what the gap may be off by.
func (s *state) descendInDouble(ctx context.Context, k Kernel) (status Status, noise float64) {
	const descents = 2 // the second starts from a fresh residual, free of the first's drift
	slack := s.problem.Tolerance / 10
	for range descents {
		status = descend(ctx, s, k.Double, k.ISA.Double, s.problem.Tolerance)
		var mass float64
		for _, b := range s.b {
			mass += math.Abs(b)
		}
		if status == Stopped || sumRounding*mass*k.Largest <= slack {
			return status, 0
		}
		worst, err := s.residualError(ctx, k.Double)
		if err != nil {
			return Stopped, 0
		}
		noise = safety * worst
		if noise <= slack {
			return status, 0
		}
	}
	return Stalled, noise
}

// residualError recomputes a sample of the rows that set the gap, and returns
// the largest difference. It sums backwards, so that the rounding differs too.
func (s *state) residualError(ctx context.Context, k Matrix[float64]) (worst float64, err error) {
	g := s.gap(s.all)
	near := s.violators(nil, s.all, g, s.problem.Tolerance+max(-g.width(), 0))
	sample := seq.Pick(near, seq.Spaced(len(near), simd.Strip))

	columns, weights := changes(s.b, nil)
	slices.Reverse(columns)
	slices.Reverse(weights)
	product := make([]float64, len(sample))
	k.Restrict(sample)
	defer k.Restrict(nil)
	if err := k.Multiply(ctx, product, columns, weights); err != nil {
		return 0, err
	}
	for at, i := range sample {
		worst = max(worst, math.Abs(s.problem.Y[i]-product[at]-s.r[i]))
	}
	return worst, nil
}
