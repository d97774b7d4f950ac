package tune

import (
	"context"
	"math"
	"slices"
)

// runRounds searches a selection's grids. Where bases compete, it finishes them at depth 0, and
// goes on with the winner alone. A round depends only on the scores before it, so a resumed search repeats it.
func (s *search) runRounds(ctx context.Context, sel *selection) error {
	leading := slices.DeleteFunc(slices.Clone(s.grids), s.followsWinner)
	if err := s.climb(ctx, sel, firstPoints(leading)); err != nil {
		return err
	}
	winner, found := s.best(sel, leading...)
	if !found {
		return nil
	}
	return s.climb(ctx, sel, s.pointsAbove(sel, winner))
}

// climb scores the points. Then, on the axes that adapt, each grid's best
// cell gets its neighbours, round after round, until none is left to try.
func (s *search) climb(ctx context.Context, sel *selection, points []point) error {
	for len(points) > 0 {
		if err := s.runChains(ctx, sel, sel.makeChains(points)); err != nil {
			return err
		}
		points = nil
		for _, g := range s.grids {
			points = append(points, s.nextPoints(sel, g)...)
		}
	}
	return nil
}

func firstPoints(grids []grid) []point {
	var points []point
	for _, g := range grids {
		points = append(points, g.firstPoints()...)
	}
	return points
}

// nextPoints returns the untried neighbours of g's best point: at a coarse step, or once those
// are done at a fine one. A grid that follows the winner starts near its best, and needs only the latter.
func (s *search) nextPoints(sel *selection, g grid) []point {
	best, found := s.best(sel, g)
	if !found {
		return nil
	}
	tried := func(p point) bool { return sel.outcomes[p] != nil }
	tooCostly := costsOver(s.costCeiling(sel, best))
	untried := func(step float64) []point {
		points := slices.DeleteFunc(g.neighbours(best, step), tried)
		return slices.DeleteFunc(points, tooCostly)
	}
	if points := untried(coarseStep); len(points) > 0 && !s.followsWinner(g) {
		return points
	}
	return untried(fineStep)
}

// costCeiling returns the highest log2 cost for the neighbours of a grid's best point. Fits slow
// down as the cost rises. So it passes the highest so far only while that beats every lower
// one, at the same epsilon, by more than the standard error of the best score.
func (s *search) costCeiling(sel *selection, best point) float64 {
	if s.format == 1 {
		return math.Inf(1)
	}
	highest := sel.highestCost(s.gridOf(best))
	var cheaper []float64 // losses
	for _, p := range sel.finished() {
		alike := p.sameGrid(best) && p.Log2[epsilonAxis] == best.Log2[epsilonAxis]
		if !alike || p.Log2[costAxis] == highest {
			continue
		}
		if c := s.cell(p, sel.outcomes[p]); c.Err == nil {
			cheaper = append(cheaper, s.metric.loss(c.Mean))
		}
	}
	outcomes := sel.outcomes[best]
	loss := s.metric.loss(s.cell(best, outcomes).Mean)
	if cheaper != nil && slices.Min(cheaper)-loss > standardError(s.lossesByPart(outcomes)) {
		return math.Inf(1)
	}
	return highest
}

// highestCost returns the highest log2 cost that has been tried in g.
func (sel *selection) highestCost(g grid) float64 {
	highest := math.Inf(-1)
	for p := range sel.outcomes {
		if g.has(p) {
			highest = max(highest, p.Log2[costAxis])
		}
	}
	return highest
}

func costsOver(ceiling float64) func(point) bool {
	return func(p point) bool { return p.Log2[costAxis] > ceiling }
}

// standardError returns that of the values' mean, or 0 if they are too few to show it.
func standardError(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	_, std := meanAndStd(values)
	return std / math.Sqrt(float64(len(values)-1))
}
