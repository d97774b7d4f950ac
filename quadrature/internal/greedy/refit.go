package greedy

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

const (
	// leastPivot is the share of K(v, v) that the atoms must leave, for v to be told from their span.
	leastPivot = 1e-10
	// leastGain is the share of the largest gain so far below which a gain is only rounding.
	leastGain = 1e-22
)

// A refitStepper serves [ForwardSelection] and [GreedyRefit]. It keeps the best
// weights in the span of the atoms, by a pivoted Cholesky factorisation of their
// kernel matrix plus the ridge.
//
// Package distil has a forward selection too. That one is real, and starts from the
// candidates' whole covariance. This one is complex, asks only for the kernel rows
// of the atoms that it takes, and may get new candidates at each step.
type refitStepper struct {
	search *search
	factor cplx.Cholesky
	z      [][]complex128 // L z = t, by component

	basis       []cplx.Vector // the atoms' sections at the candidates, made orthonormal
	unexplained []float64     // what the basis leaves of each candidate's K(v, v)
	gainFloor   float64
}

func newRefitStepper(s *search) *refitStepper {
	return &refitStepper{search: s, z: make([][]complex128, len(s.t))}
}

func (f *refitStepper) step(ctx context.Context, j int) (bool, error) {
	s := f.search
	if j == 1 || s.redraws() {
		f.basis = nil
		f.unexplained = slices.Clone(s.candidates.diagonal)
	}
	if s.redraws() && s.settings.Rule == ForwardSelection {
		if err := f.extendBasis(ctx); err != nil {
			return false, err
		}
	}
	for best := f.best(); best >= 0; best = f.best() {
		taken, err := f.take(ctx, best)
		f.unexplained[best] = math.Inf(-1) // taken or refused, it is out
		if taken || err != nil {
			return taken, err
		}
	}
	return false, nil
}

// best returns the candidate with the largest gain, or -1 if none has any.
func (f *refitStepper) best() int {
	settings, c := &f.search.settings, &f.search.candidates
	best, largest := -1, f.gainFloor
	for i, residual := range c.residuals {
		pivot := f.unexplained[i] + settings.Ridge
		if !(pivot > leastPivot*c.diagonal[i]) || c.diagonal[i] <= 0 {
			continue
		}
		curvature := c.diagonal[i]
		if settings.Rule == ForwardSelection {
			curvature = pivot
		}
		if gain := residual / curvature; gain > largest {
			best, largest = i, gain
		}
	}
	f.gainFloor = max(f.gainFloor, leastGain*largest)
	return best
}

// take makes candidate i an atom, unless it lies in the span of the others.
func (f *refitStepper) take(ctx context.Context, i int) (bool, error) {
	s, c := f.search, &f.search.candidates
	if s.atoms.Has(rows.Row{Values: c.points[i]}) {
		return false, nil
	}
	independent, err := extendFactor(ctx, &f.factor, s.space, c.points[i], s.settings.Ridge)
	if !independent {
		return false, err
	}
	s.addAtom(i)
	for o, t := range s.t {
		f.z[o] = f.factor.Forward(f.z[o], t)
		s.mu.Weights[o] = f.factor.Backward(f.z[o])
		for l, w := range s.mu.Weights[o] {
			s.h[o][l] = t[l] - cplx.Scale(s.settings.Ridge, w) // as (K + ridge) w = t
		}
	}
	if s.redraws() {
		return true, nil
	}
	known := len(f.basis)
	if err := f.extendBasis(ctx); err != nil {
		return false, err
	}
	for o, z := range f.z {
		c.h[o].AddCombination(s.ops, f.basis[known:], z[known:])
	}
	return true, nil
}

// extendBasis takes in the atoms that the basis lacks, by Gram-Schmidt.
func (f *refitStepper) extendBasis(ctx context.Context) error {
	s := f.search
	sections, err := s.sections(ctx, len(f.basis), s.mu.Len())
	if err != nil {
		return err
	}
	for _, section := range sections {
		j := len(f.basis)
		section.Scale(-1)
		section.AddCombination(s.ops, f.basis, cplx.Conjugates(f.factor[j][:j]))
		section.Scale(-1 / real(f.factor[j][j]))
		for i := range s.candidates.points {
			f.unexplained[i] -= cplx.Abs2(section.At(i))
		}
		f.basis = append(f.basis, section)
	}
	return nil
}

// extendFactor adds v to the factor of the space's atoms, unless it lies in their span.
func extendFactor(ctx context.Context, factor *cplx.Cholesky, space Space, v []float64, ridge float64) (bool, error) {
	row, err := space.kernelRow(ctx, v)
	if err != nil {
		return false, err
	}
	row[len(row)-1] += complex(ridge, 0)
	return factor.Append(row, leastPivot), nil
}

// Refit returns the measure on distinct points that minimises 2 J + ridge * sum_j |w_j|^2, in
// a space that has no atoms yet. It leaves out a point that lies in the span of the earlier ones.
func Refit(ctx context.Context, space Space, points [][]float64, ridge float64) (*measure.Measure, error) {
	found, err := space.evaluate(ctx, points, nil)
	if err != nil {
		return nil, err
	}
	var factor cplx.Cholesky
	fit := &measure.Measure{}
	targets := make([][]complex128, len(found.target))
	for i, v := range points {
		independent, err := extendFactor(ctx, &factor, space, v, ridge)
		if err != nil {
			return nil, err
		}
		if !independent {
			continue
		}
		space.keepLast()
		fit.Points = append(fit.Points, v)
		for o, t := range found.target {
			targets[o] = append(targets[o], t.At(i))
		}
	}
	for _, t := range targets {
		fit.Weights = append(fit.Weights, factor.Solve(t))
	}
	return fit, nil
}
