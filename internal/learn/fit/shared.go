package fit

import (
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// Shared holds the distances that the sessions on one problem have in common.
type Shared struct {
	*gram.Distances
	// guests are rows to predict, which are numbered on from the problem's.
	guests []int
}

// Share returns what sessions on p can share, or nil if that would not pay. The
// guests, which may be nil, are encoded rows for [Session.PredictGuests].
func (p *Problem) Share(guests *data.Matrix) *Shared {
	isa, err := simd.Current()
	if err != nil || p.precomputed != nil || !gram.WorthSharing(p.X) { // Open reports the error
		return nil
	}
	s, x := new(Shared), p.X
	// Only a distance kernel is sure not to overflow on a guest.
	if guests != nil && p.Kernel.Base().ShiftInvariant() {
		if both := stack(p.X, guests); both != nil {
			rows, _ := both.Dims()
			for row := p.Data.Len(); row < rows; row++ {
				s.guests = append(s.guests, row)
			}
			x = both
		}
	}
	if s.Distances = gram.NewDistances(isa, p.Kernel, x, slices.Concat(s.groups(p)...)); s.Distances == nil {
		return nil
	}
	return s
}

// groups returns p's groups, and then the guests as one that is in no dual.
func (s *Shared) groups(p *Problem) [][]int {
	if s == nil || s.guests == nil {
		return p.groups
	}
	return append(slices.Clip(p.groups), s.guests)
}

// stack returns the rows of a and then of b, or nil unless both are dense and as wide.
func stack(a, b *data.Matrix) *data.Matrix {
	above, columns := a.Dims()
	below, width := b.Dims()
	if a.Sparse() || b.Sparse() || width != columns {
		return nil
	}
	values := make([]float64, 0, (above+below)*columns)
	for i := range above {
		values = append(values, a.Row(i).Values...)
	}
	for i := range below {
		values = append(values, b.Row(i).Values...)
	}
	both, _ := data.NewDense(above+below, columns, values) // they come from valid rows
	return both
}
