package problem

import (
	"math"

	"github.com/kernwright/kernwright/kernel"
)

// WithOffset returns k with an offset that suits the rows, if it needs one. It leaves the rate open.
func (p *Problem) WithOffset(k kernel.Kernel) kernel.Kernel { return p.sample().withOffset(k) }

// withOffset gives plain poly the offset 1.
//
// Layers grow too fast for depth 0's rate r, and a rate that the longest row can bear leaves
// them nearly flat. So the offset lifts them to the value r L at x.y = 0, where L is the largest
// <x, x>. With its default rate the kernel is then about r L exp(degree x.y / L), which among
// typical rows is as steep as at depth 0. A cost means the same at every depth.
func (s sample) withOffset(k kernel.Kernel) kernel.Kernel {
	if !k.NeedsOffset() {
		return k
	}
	offset := 1.0
	if k.Depth() > 0 {
		base, _ := k.WithDepth(0)
		_, largest := s.squaredLengths()
		offset = max(offset, productAt(k, s.rate(base)*largest))
	}
	k, _ = k.WithOffset(offset) // it is positive and finite
	return k
}

// productAt returns the least dot product from 0 up at which k reaches a value.
// It bisects on the bits, which rise with a positive number.
func productAt(k kernel.Kernel, value float64) float64 {
	low, high := uint64(0), math.Float64bits(math.MaxFloat64)
	for low < high {
		middle := low + (high-low)/2
		if k.At(math.Float64frombits(middle)) < value {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return math.Float64frombits(low)
}
