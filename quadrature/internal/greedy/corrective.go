package greedy

import (
	"context"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A correctiveStepper serves [FullyCorrective]. It keeps the best convex
// combination of the zero measure and the corners so far.
type correctiveStepper struct {
	search   *search
	simplex  *simplex
	corners  []corner       // corner i is vertex i+1 of the simplex, after the zero measure
	gram     [][]complex128 // the lower triangle of the atoms' kernel matrix
	sections []cplx.Vector  // of the atoms, at fixed candidates
}

// A corner of the hull is one atom, with a weight whose length is the radius.
type corner struct {
	atom   int
	weight []complex128
}

func (c corner) equal(other corner) bool {
	return c.atom == other.atom && slices.Equal(c.weight, other.weight)
}

func newCorrectiveStepper(s *search) *correctiveStepper {
	radius := s.settings.Radius
	return &correctiveStepper{search: s, simplex: newSimplex(radius * radius * slices.Max(s.candidates.diagonal))}
}

func (f *correctiveStepper) step(ctx context.Context, _ int) (bool, error) {
	residuals := f.search.candidates.residuals
	if slices.Max(residuals) == 0 {
		return false, nil
	}
	added, err := f.cornerAt(ctx, floats.MaxIdx(residuals))
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(f.corners, added.equal) {
		return false, nil // the combination is already the best that rounding allows
	}
	f.corners = append(f.corners, added)

	products := []float64{0} // with the zero measure
	for _, other := range f.corners {
		products = append(products, real(cplx.Dot(added.weight, other.weight)*f.kernelAt(added.atom, other.atom)))
	}
	f.simplex.add(products, real(cplx.Dot(added.weight, cplx.Column(f.search.t, added.atom))))
	f.simplex.minimise()
	f.setWeights()
	return true, nil
}

// cornerAt makes candidate i an atom, and returns its corner in the direction of the residual.
func (f *correctiveStepper) cornerAt(ctx context.Context, i int) (corner, error) {
	s := f.search
	row, err := s.space.kernelRow(ctx, s.candidates.points[i])
	if err != nil {
		return corner{}, err
	}
	c := corner{atom: s.addAtom(i), weight: s.candidates.direction(i, 1)}
	for o, u := range c.weight {
		c.weight[o] = cplx.Scale(s.settings.Radius, u)
	}
	if c.atom < len(f.gram) { // an earlier corner has this atom
		return c, nil
	}
	f.gram = append(f.gram, row)
	if s.redraws() {
		return c, nil
	}
	section, err := s.sections(ctx, c.atom, c.atom+1)
	f.sections = append(f.sections, section...)
	return c, err
}

func (f *correctiveStepper) kernelAt(a, b int) complex128 {
	if a < b {
		return cmplx.Conj(f.gram[b][a])
	}
	return f.gram[a][b]
}

// setWeights brings the measure and its embedding into line with the simplex.
func (f *correctiveStepper) setWeights() {
	s := f.search
	for o, w := range s.mu.Weights {
		clear(w)
		for i, c := range f.corners {
			w[c.atom] += cplx.Scale(f.simplex.shares[i+1], c.weight[o])
		}
		clear(s.h[o])
		for a := range w {
			for b, weight := range w {
				s.h[o][a] += f.kernelAt(a, b) * weight
			}
		}
	}
	if s.redraws() {
		return
	}
	s.candidates.clearH()
	for o, w := range s.mu.Weights {
		s.candidates.h[o].AddCombination(s.ops, f.sections, w)
	}
}
