package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// A heatScale runs from far, at share 0, to best, at share 1, by the square root of the
// distance from the best.
type heatScale struct {
	best, far float64
	beyond    string  // the sign that says that some scores lie past far
	step      float64 // the least difference that a label shows
}

// newScale returns the scale for the cells, if any of them has a score.
func (h HeatMaps) newScale(cells []Cell) (s heatScale, scored bool) {
	var scores []float64
	for _, c := range cells {
		if !c.failed() {
			scores = append(scores, c.Value)
		}
	}
	if len(scores) == 0 {
		return s, false
	}
	slices.SortFunc(scores, h.compareScores)
	last := len(scores) - 1
	worst := scores[last]
	s.best = scores[0]
	s.far = scores[last-len(scores)/10] // the worst tenth would take most of the colours
	if s.far == s.best {
		s.far = worst
	}
	switch {
	case s.far > worst:
		s.beyond = "≤"
	case s.far < worst:
		s.beyond = "≥"
	}

	// Three digits, or as many as tell apart the two best ticks, a sixteenth of the scale apart.
	size := max(math.Abs(s.best), math.Abs(s.far)/100)
	s.step = cmp.Or(size, 1) / 101
	if sixteenth := math.Abs(s.far/16 - s.best/16); sixteenth > 0 {
		s.step = min(s.step, sixteenth)
	}
	return s, true
}

func (s heatScale) share(score float64) float64 {
	if score == s.best {
		return 1
	}
	distance := (score/2 - s.best/2) / (s.far/2 - s.best/2) // halves cannot overflow
	return 1 - math.Sqrt(min(distance, 1))
}

func (s heatScale) format(score float64) string { return formatValue(score, s.step) }

func (s heatScale) ticks() []plot.Tick {
	best := plot.Tick{Value: 1, Label: s.format(s.best)}
	if s.far == s.best {
		return []plot.Tick{best}
	}
	ticks := []plot.Tick{{Value: 0, Label: s.beyond + s.format(s.far)}}
	for _, share := range []float64{0.25, 0.5, 0.75} {
		distance := (1 - share) * (1 - share)
		ticks = append(ticks, plot.Tick{Value: share, Label: s.format((1-distance)*s.best + distance*s.far)})
	}
	return append(ticks, best)
}
