package tune

import (
	"slices"

	"github.com/kernwright/kernwright/kernel"
)

// defaultBases suit different tables: the Gaussian smooth targets, and L1 steps and columns that act alone.
var defaultBases = func() []kernel.Kernel {
	l1, _ := kernel.Parse(kernel.L1.String()) // the name of a base is valid
	return []kernel.Kernel{{}, l1}
}()

// comparesBases reports whether the settings leave the kernel wholly to the search.
// A rate means something else under each base, so a range of them keeps to one.
func (s *search) comparesBases() bool {
	given := s.settings
	return s.format != 1 && !given.SVM.Kernel.Given() && given.Depths == nil && given.Log2Rate == nil
}

// bases returns the kernels whose depths and rates are searched.
func (s *search) bases() []kernel.Kernel {
	if s.comparesBases() {
		return defaultBases
	}
	return []kernel.Kernel{s.settings.SVM.Kernel}
}

// followsWinner reports whether g is searched only if its base wins at depth 0.
func (s *search) followsWinner(g grid) bool { return s.comparesBases() && g.kernel.Depth() > 0 }

// pointsAbove returns the first points of the deeper grids on the winner's base. Their centres
// allow for the depth's slope, so each starts about the winner's place relative to its own centre.
func (s *search) pointsAbove(sel *selection, winner point) []point {
	shallow := s.gridOf(winner)
	var points []point
	for _, g := range s.grids {
		if g.base != winner.Base || !s.followsWinner(g) {
			continue
		}
		start := winner
		start.Log2[rateAxis] += g.axes[rateAxis].centre - shallow.axes[rateAxis].centre
		points = append(points, g.neighbours(start, fineStep)...)
	}
	return slices.DeleteFunc(points, costsOver(sel.highestCost(shallow)))
}
