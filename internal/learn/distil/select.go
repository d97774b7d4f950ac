package distil

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/linalg"
)

// A selection is forward selection in progress: a Cholesky factorisation of the units'
// covariance, whose next pivot is the unit that explains most of what is left of the targets.
//
// Package quadrature's forward selection stays apart from this one. Its weights are
// complex and it may draw new candidates at each step, so it has no fixed covariance.
type selection struct {
	moments *moments
	factor  *linalg.Cholesky
	ridge   float64

	// What the chosen units leave of each unit's variance, and of its covariances with the targets.
	variance    []float64
	withTargets [][]float64
	// loss is the squared error that they leave, summed over the outputs.
	loss float64
}

// selectForward picks units one by one, each time the one that most lowers the
// squared error when all the weights are refitted. It returns the root mean square
// error after each, and stops early if nothing is left to gain.
func (m *moments) selectForward(ctx context.Context, most int) (chosen []int, path []float64) {
	const relativeRidge = 1e-8
	s := &selection{
		moments:     m,
		factor:      linalg.NewCholesky(m.ops),
		ridge:       relativeRidge * m.unitVariance(),
		variance:    make([]float64, m.units),
		withTargets: make([][]float64, m.units),
		loss:        m.targetVariance(),
	}
	for j := range m.units {
		s.variance[j] = m.covariance[j][j]
		s.withTargets[j] = slices.Clone(m.covariance[j][m.units:][:m.outputs])
	}
	for len(path) < most && ctx.Err() == nil {
		best, found := s.best()
		if !found {
			break
		}
		if added := s.add(best); added {
			path = append(path, math.Sqrt(max(s.loss, 0)/float64(m.outputs)))
		}
	}
	return s.factor.Pivots(), path
}

// best returns the unit that would lower the loss most, if any would by more than rounding.
func (s *selection) best() (best int, found bool) {
	m := s.moments
	largest := 0.0
	for o := range m.outputs {
		largest += m.roundingNoise(m.units + o)
	}
	for j, variance := range s.variance {
		gain := dot(s.withTargets[j], s.withTargets[j]) / (variance + s.ridge)
		if gain > largest && variance > m.roundingNoise(j)+2*s.ridge {
			best, largest = j, gain
			found = true
		}
	}
	return best, found
}

// add takes a unit as the next pivot, unless the chosen ones turn out to span it.
func (s *selection) add(unit int) (added bool) {
	m := s.moments
	s.variance[unit] = 0
	row := s.factor.Pivot(m.covariance[unit], unit, s.ridge, m.roundingNoise(unit))
	if row == nil {
		return false
	}
	targets := row[m.units:][:m.outputs]
	for j, v := range row[:m.units] {
		s.variance[j] -= v * v
		for o, y := range targets {
			s.withTargets[j][o] -= v * y
		}
	}
	s.loss -= dot(targets, targets)
	return true
}
