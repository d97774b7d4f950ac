package fit

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
)

// solveInclusively solves a one-class dual, and raises the bias until the rows on the
// boundary are ordinary, as is then every row whose variable is below its bound.
// The others have at most the share nu of the weight.
func solveInclusively(ctx context.Context, p smo.Problem, k smo.Kernel) smo.Solution {
	// A model's decision values are good to a tenth of the tolerance. The clearance
	// comes out of the tolerance, so that the KKT conditions still hold to it.
	clearance := p.Tolerance / 4
	p.Tolerance -= clearance
	s := smo.Solve(ctx, &p, k)
	for i, product := range s.Product {
		if s.B[i] < p.Upper[i] {
			s.Bias = max(s.Bias, clearance-product)
		}
	}
	return s
}

// ExcessFlagged estimates by how much the share of fresh ordinary rows that a novelty detector
// flags is above nu. A training row would be flagged, had it been left out, if it is on or beyond the boundary.
func (s *Solution) ExcessFlagged() float64 {
	f := s.formulation
	decisions := s.only.trainingDecisions
	rows := f.dual(onlyPair, nil).trainingRows()
	total := number.Sum(f.costs)
	var share float64
	for i, decision := range decisions {
		if decision <= 2*f.tolerance { // the boundary's width
			share += f.costs[rows[i]] / total
		}
	}
	return share - f.nu
}

const marksOnASide = 5

// calibrateNovelty needs no inner folds: it ranks a row among the training rows.
func (s *Solution) calibrateNovelty() {
	sorted := slices.Sorted(slices.Values(s.only.trainingDecisions))
	split, _ := slices.BinarySearch(sorted, 0)
	novel, ordinary := sorted[:split], sorted[split:]
	if len(novel) < marksOnASide && !s.formulation.problem.Settings.Plain {
		// A small nu leaves too few novel rows to rank by, so the ordinary ones are mirrored.
		novel = negated(ordinary)
		slices.Reverse(novel)
	}
	if min(len(novel), len(ordinary)) < marksOnASide {
		s.Notes.Add(diag.Warnf("fewer than %d training rows lie on one side of the boundary, "+
			"so the model gives no probabilities", marksOnASide).
			Advise("use more rows, or a nu nearer 0.5"))
		return
	}
	s.calibration = &model.Calibration{Marks: densityMarks(novel, ordinary)}
}

// densityMarks cuts the sorted decision values of each side into five equal parts,
// and returns the middle of each part's range. That is LIBSVM's rule.
func densityMarks(novel, ordinary []float64) []float64 {
	var cuts [2*marksOnASide + 1]float64 // the middle one is 0
	for i := range marksOnASide {
		cuts[i] = novel[i*len(novel)/marksOnASide]
		cuts[marksOnASide+1+i] = ordinary[(i+1)*len(ordinary)/marksOnASide-1]
	}
	marks := make([]float64, len(cuts)-1)
	for i := range marks {
		marks[i] = (cuts[i] + cuts[i+1]) / 2
	}
	return marks
}
