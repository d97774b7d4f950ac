package problem

import (
	"math"

	"github.com/kernwright/kernwright/kernel"
)

// WithOffset returns k with an offset that suits the rows, if it needs one. It leaves the rate open.
func (p *Problem) WithOffset(k kernel.Kernel) kernel.Kernel { return p.sample().withOffset(k) }

// withOffset gives plain poly the offset 1.
//
// Layers grow too fast for depth 0's rate, and a rate that the longest row can bear leaves them
// nearly flat. At that rate the kernel is about A exp(growth x.y / L), where L is the largest
// <x, x>. The offset lifts A until the kernel is as steep at x.y = 0 as it is at depth 0, so
// that a cost means the same at every depth.
func (s sample) withOffset(k kernel.Kernel) kernel.Kernel {
	if !k.NeedsOffset() {
		return k
	}
	offset := 1.0
	if k.Depth() > 0 {
		base, _ := k.WithDepth(0)
		_, largest := s.squaredLengths()
		steepness := float64(max(k.Degree(), 1)) * s.rate(base)
		offset = max(offset, productAt(k, steepness*largest/growth(k)))
	}
	k, _ = k.WithOffset(offset) // it is positive and finite
	return k
}

// growth returns log(k(L) / k(0)) for layers at their default rate. At degree - 1 they bend
// as plain poly does on rows of one length. A linear base does not bend, so its layers bend a little.
func growth(k kernel.Kernel) float64 {
	const least = 0.25
	return max(float64(k.Degree()-1), least)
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
