package tune

import (
	"sync/atomic"

	"github.com/kernwright/kernwright/internal/progress"
)

// A fitCounter reports the share of the fits that are done. Those that a work folder
// had do not count, so that the time so far predicts the time left.
type fitCounter struct {
	meter *progress.Meter

	// These change only while no chain is running.
	expected int // a guess at all the search's fits
	reused   int // from the work folder
	planned  int // to be done, by the rounds so far

	done atomic.Int64
}

// advance counts one fit. The share stays below 1 until the search has ended.
func (c *fitCounter) advance() {
	done := int(c.done.Add(1))
	total := max(c.expected-c.reused, c.planned, done)
	c.meter.Set(float64(done) / float64(total+1))
}

// expectedFits guesses the size of the search.
func (s *search) expectedFits() int {
	const growth = 2.5 // of a grid that adapts, from its first round to its last
	fits := 0
	for _, g := range s.grids {
		if s.followsWinner(g) && g.base > 0 {
			continue // only one base wins
		}
		points := len(g.firstPoints())
		if g.adapts() && !s.followsWinner(g) {
			points = int(growth * float64(points))
		}
		for _, sel := range s.selections {
			fits += points * len(sel.folds)
		}
	}
	return fits
}

// finishedFits counts the fits of the cells that are finished.
func (s *search) finishedFits() int {
	fits := 0
	for _, sel := range s.selections {
		fits += len(sel.finished()) * len(sel.folds)
	}
	return fits
}
