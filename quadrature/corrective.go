package quadrature

import (
	"context"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A correctiveStepper keeps the best convex mix of zero and the corners so far.
type correctiveStepper struct {
	*search
	corners  []corner       // without zero, which the simplex has first
	kernel   [][]complex128 // the lower triangle of the atoms' kernel matrix
	sections []vector       // of the atoms, at fixed candidates
	simplex  simplex
}

// A corner is an atom with a weight of the radius's length.
type corner struct {
	atom   int
	weight []complex128
}

func (s *correctiveStepper) kernelAt(a, b int) complex128 {
	if a < b {
		return cmplx.Conj(s.kernel[b][a])
	}
	return s.kernel[a][b]
}

func (s *correctiveStepper) step(ctx context.Context, _ int) (bool, error) {
	if slices.Max(s.residual) == 0 {
		return false, nil
	}
	if s.simplex.shares == nil {
		s.simplex.start(s.Radius * s.Radius * slices.Max(s.diagonal))
	}
	best := floats.MaxIdx(s.residual)
	added := corner{weight: s.direction(best, 1)}
	for o, u := range added.weight {
		added.weight[o] = times(s.Radius, u)
	}
	row, err := s.space.against(ctx, s.points[best])
	if err != nil {
		return false, err
	}
	if added.atom = s.adopt(best); added.atom == len(s.kernel) {
		if s.kernel = append(s.kernel, row); !s.fresh() {
			section, err := s.sectionsOf(ctx, added.atom, added.atom+1)
			if s.sections = append(s.sections, section...); err != nil {
				return false, err
			}
		}
	}
	if slices.ContainsFunc(s.corners, func(c corner) bool { return c.atom == added.atom && slices.Equal(c.weight, added.weight) }) {
		return false, nil // the mix is already the best that rounding allows
	}
	s.corners = append(s.corners, added)
	products := []float64{0}
	for _, c := range s.corners {
		products = append(products, real(inner(added.weight, c.weight)*s.kernelAt(added.atom, c.atom)))
	}
	s.simplex.add(products, real(inner(added.weight, across(s.t, added.atom))))
	s.simplex.minimise()
	s.setWeights()
	return true, nil
}

func (s *correctiveStepper) setWeights() {
	if !s.fresh() {
		s.clearEmbedded()
	}
	for o, w := range s.w {
		clear(w)
		for a, c := range s.corners {
			w[c.atom] += times(s.simplex.shares[a+1], c.weight[o])
		}
		for a := range w {
			s.h[o][a] = 0
			for b, weight := range w {
				s.h[o][a] += s.kernelAt(a, b) * weight
			}
		}
		if !s.fresh() {
			s.addSum(&s.embedded[o], s.sections, w)
		}
	}
}
