package grow

import (
	"math"
	"time"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const (
	// largestChosenSize ends the search for a size.
	largestChosenSize = 1024
	// trialShare is the part of the remaining progress that a trial size takes.
	trialShare = 0.05
)

// chooseSize doubles the size until that has twice failed to lower the held-out loss
// clearly, and returns the last that did. The function lossAt fits one size to so many rows.
func (g *grower) chooseSize(rows int, lossAt func(atoms int) (float64, error)) (int, error) {
	const clearGain, alwaysTried = 0.98, 32
	largest := max(min(rows/2, largestChosenSize), 1)
	best := 1
	least := math.Inf(1)
	for atoms := 1; atoms <= min(largest, max(4*best, alwaysTried)); atoms *= 2 {
		if atoms > 1 && g.late() {
			g.notes.Add(diag.Warnf("the time limit ended the search for a size"))
			break
		}
		loss, err := lossAt(atoms)
		if err != nil {
			return 0, err
		}
		if loss < clearGain*least {
			best, least = atoms, loss
		}
	}
	note := diag.Notef("chose %s on held-out rows", trial.CountAtoms(best)).Advise("%v overrides", diag.Atoms)
	note.About = diag.Atoms
	g.notes.Add(note)
	return best, nil
}

// late reports whether the deadline has passed.
func (g *grower) late() bool {
	return !g.settings.Deadline.IsZero() && time.Now().After(g.settings.Deadline)
}
