package tune

import (
	"math"

	"github.com/kernwright/kernwright/diag"
)

// noteFindings notes what a user should know before relying on the best cell.
func (s *search) noteFindings(r Result, best point) {
	if r.TimedOut {
		s.notes.Add(diag.Warnf("the time limit ended the search early, with %d cells scored", len(r.Cells)).
			Advise("with %v, a later run goes on from there", diag.Work))
	}
	if r.TimedOut && s.settings.OuterFolds > 0 {
		s.notes.Add(diag.Notef("the outer folds were not finished, so the score is estimated without them, " +
			"and any held-out predictions are the best cell's"))
	}
	if math.IsNaN(r.Score) {
		s.notes.Add(diag.Warnf("the validation rows have no scores in parts, so the best cell's optimism is unknown").
			Advise("use more of them").
			Advise("start again, if an earlier version made the %v folder", diag.Work))
	}
	s.noteFailures(r.Cells)
	if !r.TimedOut {
		s.noteEdges(best)
	}
	s.noteDepth(r)
}

func (s *search) noteFailures(cells []Cell) {
	var failed []Cell
	stalled := 0
	for _, c := range cells {
		if c.Err != nil {
			failed = append(failed, c)
		} else if !c.Converged {
			stalled++
		}
	}
	if len(failed) > 0 {
		first := failed[0]
		s.notes.Add(diag.Warnf("%d of %d cells failed; the first, %v at depth %d, rate %.4g and cost %.4g: %v",
			len(failed), len(cells), first.Base, first.Depth, first.Rate, first.Cost, first.Err))
	}
	if stalled > 0 {
		s.notes.Add(diag.Warnf("%d of %d cells did not converge, so their scores are rough", stalled, len(cells)))
	}
}

func (s *search) noteEdges(best point) {
	for i, a := range s.gridOf(best).axes {
		x := best.Log2[i]
		if a.low < a.high && (x == a.low || x == a.high) {
			s.notes.Add(diag.Notef("the best cell lies on an edge, at log2 %s %v", axisNames[i], x).
				Advise("a range past it (%v) may find a better one", rangeSettings[i]))
		}
	}
}

// noteDepth says so if the least depth scores within one standard deviation of the best cell.
func (s *search) noteDepth(r Result) {
	if len(r.ByDepth) < 2 || len(r.Best.Scores) < 2 {
		return
	}
	shallowest := r.ByDepth[0]
	gain := math.Abs(shallowest.Mean - r.Best.Mean)
	if gain > r.Best.Std {
		return
	}
	note := diag.Notef("depth made no difference beyond the spread between folds: "+
		"depth %d is within %.2g of the best, and the spread is %.2g", shallowest.Depth, gain, r.Best.Std)
	note.About = diag.Depth
	s.notes.Add(note)
}
