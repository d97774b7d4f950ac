package greedy

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A frankWolfeStepper moves a share eta of the way to one corner of the hull. It
// serves [LineSearch], [FixedStep], [Herding] and [EqualWeights].
type frankWolfeStepper struct{ search *search }

func (f frankWolfeStepper) step(ctx context.Context, j int) (bool, error) {
	c := &f.search.candidates
	if slices.Max(c.residuals) == 0 {
		return false, nil
	}
	best := floats.MaxIdx(c.residuals)
	eta := 1 / float64(j)
	keep := 1.0
	switch f.search.settings.Rule {
	case FixedStep:
		eta = 2 / float64(j+1)
	case LineSearch:
		eta = f.bestShare(best)
		if !(eta > 0) {
			return false, nil
		}
	case EqualWeights:
		keep = 1 - eta
		best = f.bestCorner(eta)
	}
	return true, f.move(ctx, best, c.direction(best, keep), eta)
}

// bestCorner returns the candidate that leaves the least error after a step of eta. The
// step changes J by a constant plus (eta R)^2 K(v,v)/2 - eta R |t - (1 - eta) h|.
func (f frankWolfeStepper) bestCorner(eta float64) int {
	c := &f.search.candidates
	gains := c.shrunkResiduals(nil, 1-eta)
	for i, residual := range gains {
		gains[i] = math.Sqrt(residual) - eta*f.search.settings.Radius*c.diagonal[i]/2
	}
	return floats.MaxIdx(gains)
}

// bestShare minimises J on the segment to candidate i's corner. That is the slope
// along it, divided by its squared length.
func (f frankWolfeStepper) bestShare(i int) float64 {
	s, c := f.search, &f.search.candidates
	radius := s.settings.Radius
	squaredLength := radius * radius * c.diagonal[i]
	for o, u := range c.direction(i, 1) {
		squaredLength += real(cplx.Dot(s.mu.Weights[o], s.h[o])) - 2*radius*real(cmplx.Conj(u)*c.h[o].At(i))
	}
	if squaredLength <= 0 {
		return 0
	}
	return min(s.gapTo(c.residuals[i])/squaredLength, 1)
}

// move shrinks the measure by 1 - eta, and adds the weight eta R u at candidate i.
func (f frankWolfeStepper) move(ctx context.Context, i int, u []complex128, eta float64) error {
	s, c := f.search, &f.search.candidates
	row, err := s.space.kernelRow(ctx, c.points[i])
	if err != nil {
		return err
	}
	atom := s.addAtom(i)
	added := make([]complex128, len(u))
	for o, w := range s.mu.Weights {
		added[o] = cplx.Scale(eta*s.settings.Radius, u[o])
		for l := range w {
			w[l] = cplx.Scale(1-eta, w[l])
			s.h[o][l] = cplx.Scale(1-eta, s.h[o][l]) + added[o]*cmplx.Conj(row[l])
		}
		w[atom] += added[o]
	}
	if s.redraws() {
		return nil
	}
	section, err := s.sections(ctx, atom, atom+1)
	if err != nil {
		return err
	}
	for o := range c.h {
		c.h[o].Scale(1 - eta)
		c.h[o].AddCombination(s.ops, section, added[o:o+1])
	}
	return nil
}
