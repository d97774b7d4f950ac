package quadrature

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A segmentStepper moves a share eta of the way to one corner.
type segmentStepper struct{ *search }

func (s segmentStepper) step(ctx context.Context, j int) (bool, error) {
	if slices.Max(s.residual) == 0 {
		return false, nil
	}
	best, eta, keep := floats.MaxIdx(s.residual), 1/float64(j), 1.0
	switch s.Rule {
	case FixedStep:
		eta = 2 / float64(j+1)
	case LineSearch:
		if eta = s.bestShare(best); !(eta > 0) {
			return false, nil
		}
	case EqualWeights:
		// The step changes J by a constant and (eta R)^2 K(v,v)/2 - eta R |t - keep h|.
		keep = 1 - eta
		gains := s.residualOf(nil, keep)
		for i, squared := range gains {
			gains[i] = math.Sqrt(squared) - eta*s.Radius*s.diagonal[i]/2
		}
		best = floats.MaxIdx(gains)
	}
	return true, s.move(ctx, best, s.direction(best, keep), eta)
}

// bestShare minimises J on the segment to candidate i's corner: the slope there,
// over the segment's squared length.
func (s segmentStepper) bestShare(i int) float64 {
	squared := s.Radius * s.Radius * s.diagonal[i]
	for o, u := range s.direction(i, 1) {
		squared += real(inner(s.w[o], s.h[o])) - 2*s.Radius*real(cmplx.Conj(u)*s.embedded[o].at(i))
	}
	if squared <= 0 {
		return 0
	}
	return min(s.gapTo(math.Sqrt(s.residual[i]))/squared, 1)
}

// move shrinks the measure by 1 - eta, and adds the weight eta R u at candidate i.
func (s segmentStepper) move(ctx context.Context, i int, u []complex128, eta float64) error {
	row, err := s.space.against(ctx, s.points[i])
	if err != nil {
		return err
	}
	atom := s.adopt(i)
	var section []vector
	if !s.fresh() {
		if section, err = s.sectionsOf(ctx, atom, atom+1); err != nil {
			return err
		}
	}
	for o, w := range s.w {
		added := times(eta*s.Radius, u[o])
		for l := range w {
			w[l], s.h[o][l] = times(1-eta, w[l]), times(1-eta, s.h[o][l])+added*cmplx.Conj(row[l])
		}
		if w[atom] += added; !s.fresh() {
			s.embedded[o].scale(1 - eta)
			s.addSum(&s.embedded[o], section, []complex128{added})
		}
	}
	return nil
}
