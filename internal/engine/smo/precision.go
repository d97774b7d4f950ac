package smo

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// safety allows for each end of the gap being off, and by more than the worst
// error in a sample.
const safety = 3

// accurate reports whether a gap from the float32 residual is within slack of
// the true one.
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
	// The second descent starts from a fresh residual, free of the first's drift.
	for range 2 {
		status = descend(ctx, s, k.Double, k.ISA.Double, s.Tolerance)
		var mass float64
		for _, b := range s.b {
			mass += math.Abs(b)
		}
		if status == Stopped || 0x1p-46*mass*k.Largest <= s.Tolerance/10 {
			return status, 0
		}
		worst, err := s.residualError(ctx, k.Double)
		if err != nil {
			return Stopped, 0
		}
		if noise = safety * worst; noise <= s.Tolerance/10 {
			return status, 0
		}
	}
	return Stalled, noise
}

// residualError recomputes a sample of the rows that set the gap, and returns
// the largest difference. It sums backwards, so that the rounding differs too.
func (s *state) residualError(ctx context.Context, k Matrix[float64]) (worst float64, err error) {
	g := s.gap(s.all)
	near := s.contenders(nil, s.all, g, s.Tolerance+max(-g.width(), 0))
	sample := seq.Pick(near, seq.Spaced(len(near), simd.Strip))
	columns, weights := change(s.b, nil)
	slices.Reverse(columns)
	slices.Reverse(weights)
	product := make([]float64, len(sample))
	k.Restrict(sample)
	defer k.Restrict(nil)
	err = k.Multiply(ctx, product, columns, weights)
	for j, i := range sample {
		worst = max(worst, math.Abs(s.Y[i]-product[j]-s.r[i]))
	}
	return worst, err
}
