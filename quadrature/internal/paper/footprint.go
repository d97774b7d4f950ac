package paper

import (
	"cmp"

	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/model"
)

// Footprint returns about the most bytes that a fit takes on rows of some shape, with a copy of them.
func (s Settings) Footprint(shape distil.Shape) float64 {
	const numberBytes, complexBytes = 8, 16
	const targetCopies, pointCopies = 3, 4
	rows := float64(shape.Rows) * (shape.RowBytes() + numberBytes*targetCopies*float64(shape.Outputs))

	sample := min(shape.Rows, ridgeRows)
	placing := 2.0 * numberBytes * float64(sample*sample) // the kernel matrix and its factor
	if s.Method == UKQ {
		sample = min(shape.Rows, max(maxUKQRows, 2*s.Atoms))
		placing = complexBytes * float64(sample*s.Atoms) // the atoms' values
	}
	candidates := cmp.Or(s.Candidates, distil.PoolSize(s.Atoms, 0))
	if s.Method == SIR {
		candidates = cmp.Or(s.Candidates, max(usualPool, 2*s.Atoms))
	} else { // the candidates' kernel values with the atoms
		placing += complexBytes * float64((candidates+s.Atoms)*s.Atoms)
	}
	placing += pointCopies * float64(sample+candidates) * (shape.RowBytes() + complexBytes*float64(shape.Outputs))

	units := s.Atoms
	if s.Feature == model.Fourier { // a cosine and a sine
		units *= 2
	}
	return rows + placing + shape.MomentsBytes(units) + numberBytes*float64(units*units)
}
