package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
)

// A spanStepper keeps the best weights in the span of its atoms, by a pivoted
// Cholesky factorisation of their kernel matrix plus the ridge.
type spanStepper struct {
	*search
	factor cholesky
	z      [][]complex128 // L z = t, by component

	// basis holds the atoms' sections at the candidates, made orthonormal, and left
	// what remains of each candidate's diagonal beside them.
	basis []vector
	left  []float64
	floor float64 // on a gain that is not rounding
}

func (s *spanStepper) step(ctx context.Context, j int) (bool, error) {
	if j == 1 {
		s.z = make([][]complex128, len(s.w))
	}
	if j == 1 || s.fresh() {
		s.basis, s.left = nil, slices.Clone(s.diagonal)
	}
	if s.fresh() && s.Rule == ForwardSelection {
		if err := s.extendBasis(ctx); err != nil {
			return false, err
		}
	}
	for {
		best := s.best()
		if best < 0 {
			return false, nil
		}
		took, err := s.take(ctx, best)
		if s.left[best] = math.Inf(-1); took || err != nil {
			return took, err
		}
	}
}

// best returns the candidate with the largest gain, or -1 if none has any.
func (s *spanStepper) best() int {
	best, most := -1, s.floor
	for i, residual := range s.residual {
		curvature := s.diagonal[i]
		if !(s.left[i]+s.Ridge > dependent*curvature) || curvature <= 0 {
			continue
		}
		if s.Rule == ForwardSelection {
			curvature = s.left[i] + s.Ridge
		}
		if gain := residual / curvature; gain > most {
			best, most = i, gain
		}
	}
	s.floor = max(s.floor, 1e-22*most)
	return best
}

// take makes candidate i an atom, unless it lies in the span of the others.
func (s *spanStepper) take(ctx context.Context, i int) (bool, error) {
	if atom, _ := s.seen.lookUp(data.Row{Values: s.points[i]}); atom >= 0 {
		return false, nil
	}
	row, err := s.space.against(ctx, s.points[i])
	if err != nil {
		return false, err
	}
	row[len(s.atoms)] += complex(s.Ridge, 0)
	own := s.factor.next(row, dependent)
	if own == nil {
		return false, nil
	}
	s.adopt(i)
	s.factor = append(s.factor, own)
	for o, t := range s.t {
		s.z[o] = s.factor.forward(s.z[o], t)
		s.w[o] = s.factor.backward(s.z[o])
		for l, w := range s.w[o] {
			s.h[o][l] = t[l] - times(s.Ridge, w)
		}
	}
	if s.fresh() {
		return true, nil
	}
	last := len(s.basis)
	if err := s.extendBasis(ctx); err != nil {
		return false, err
	}
	for o, z := range s.z {
		s.addSum(&s.embedded[o], s.basis[last:], z[last:])
	}
	return true, nil
}

// extendBasis takes in the atoms that the basis lacks.
func (s *spanStepper) extendBasis(ctx context.Context) error {
	sections, err := s.sectionsOf(ctx, len(s.basis), len(s.atoms))
	if err != nil {
		return err
	}
	for _, section := range sections {
		j := len(s.basis)
		section.scale(-1)
		s.addSum(&section, s.basis, conjugates(s.factor[j][:j]))
		section.scale(-1 / real(s.factor[j][j]))
		for i := range s.points {
			s.left[i] -= square(section.at(i))
		}
		s.basis = append(s.basis, section)
	}
	return nil
}

// Refit returns the measure on the given points that minimises its squared MMD
// from the target plus ridge * sum_j |w_j|^2. A point that rounding cannot tell
// from the span of the earlier ones is left out. On noisy data, give a ridge such
// as 1e-5: without one the weights grow without limit as the points fill in.
func Refit(ctx context.Context, target Target, points [][]float64, ridge float64) (*Measure, error) {
	if target == nil || target.Kernel() == nil || len(points) == 0 {
		return nil, errors.New("a refit needs a target with a kernel, and at least one point")
	}
	if !(ridge >= 0) || math.IsInf(ridge, 0) {
		return nil, fmt.Errorf("the ridge must be finite and not negative, unlike %v", ridge)
	}
	p, err := newProcessor(0)
	if err = errors.Join(err, checkPoints(points)); err != nil {
		return nil, err
	}
	points = merged(points, nil).points
	space := p.newSpace(target, len(points[0]))
	found, err := space.survey(ctx, points, true, nil)
	if err != nil {
		return nil, err
	}
	var factor cholesky
	fit := &Measure{weights: make([][]complex128, len(found.target))}
	for i, v := range points {
		row, err := space.against(ctx, v)
		if err != nil {
			return nil, err
		}
		row[len(factor)] += complex(ridge, 0)
		if own := factor.next(row, dependent); own != nil {
			space.keep()
			factor, fit.points = append(factor, own), append(fit.points, v)
			for o, t := range found.target {
				fit.weights[o] = append(fit.weights[o], t.at(i))
			}
		}
	}
	for o, t := range fit.weights {
		fit.weights[o] = factor.solve(t)
	}
	return fit, nil
}
