package fit

import (
	"iter"

	"github.com/kernwright/kernwright/model"
)

// This file gives a solution in terms of its training rows, whatever form its model takes.

// SupportRows returns the problem's rows that are support vectors of any output, class by class.
func (s *Solution) SupportRows() []int { return s.atomRows }

// Training returns what the solution's model records of its training.
func (s *Solution) Training() model.Training { return s.training() }

// Calibration is nil for a solution that has none.
func (s *Solution) Calibration() *model.Calibration { return s.calibration }

// Coefficients yields the row of each support vector, and its weight in the decision function.
func (o Output) Coefficients() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, row := range o.rows {
			if !yield(int(row), o.weights[i]) {
				return
			}
		}
	}
}
