package predict

import (
	"slices"

	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/seq"
)

// A tournament finds the winner of the pairs' vote, and sums only the outputs that it needs. The
// winner has the fewest losses, so a class is out once it has lost more often than the best so
// far. For k classes that takes a few times k of the k(k-1)/2 pairs. It serves one goroutine.
type tournament struct {
	labels    []string
	outputs   *Outputs
	pairsOf   []int
	opponents []int // every class; those that have won lately come first

	values     []float64 // of the atoms at the row
	decisions  []float64
	overflowed bool
}

// newTournament returns a tournament that gives the Decisions of [Options.PairsOf], which may be nil.
func newTournament(labels []string, outputs *Outputs, pairsOf []int) *tournament {
	t := &tournament{labels: labels, outputs: outputs, pairsOf: pairsOf, opponents: seq.Range(0, len(labels))}
	if pairsOf != nil {
		t.decisions = make([]float64, len(outputs.Biases))
	}
	return t
}

// decide is a [decider] that takes the atoms' values.
func (t *tournament) decide(row int, values []float64) (p Prediction, class int, err error) {
	t.values = values
	t.overflowed = false
	class = t.winner()
	if t.pairsOf != nil && t.pairsOf[row] < len(t.labels) {
		t.setDecisions(t.pairsOf[row])
	}
	if t.overflowed || !number.AllFinite(values...) {
		return Prediction{}, 0, errOverflow
	}
	return Prediction{Label: t.labels[class], Decisions: t.decisions}, class, nil
}

// setDecisions sets those of a class's pairs.
func (t *tournament) setDecisions(class int) {
	for other := range t.labels {
		if other != class {
			pair := pairs.Index(class, other, len(t.labels))
			t.decisions[pair] = t.decision(pair)
		}
	}
}

// winner returns the earliest of the classes that have the fewest losses.
func (t *tournament) winner() int {
	classes := len(t.labels)
	best := 0 // by a knockout, which a class that never loses must win
	for class := 1; class < classes; class++ {
		if t.beats(class, best) {
			best = class
		}
	}
	fewest := t.losses(best, classes)
	t.promote(best)
	for class := 0; class < classes && fewest > 0; class++ {
		tooMany := fewest
		switch {
		case class == best:
			continue
		case class < best:
			tooMany++ // as it would win a tie
		}
		if losses := t.losses(class, tooMany); losses < tooMany {
			best, fewest = class, losses
			t.promote(best)
		}
	}
	return best
}

// losses counts the classes that beat a class, up to a limit.
func (t *tournament) losses(class, limit int) int {
	losses := 0
	for at := 0; at < len(t.opponents) && losses < limit; at++ {
		if opponent := t.opponents[at]; opponent != class && t.beats(opponent, class) {
			// The winners gather at the front.
			t.opponents[at], t.opponents[losses] = t.opponents[losses], opponent
			losses++
		}
	}
	return losses
}

// beats reports whether a class wins its pair with another.
func (t *tournament) beats(class, other int) bool {
	firstWins := t.decision(pairs.Index(class, other, len(t.labels))) > 0
	return firstWins == (class < other)
}

func (t *tournament) decision(pair int) float64 {
	value := t.outputs.at(pair, t.values)
	if !number.Finite(value) {
		t.overflowed = true
	}
	return value
}

// promote makes a class the first opponent, and keeps the order of the others.
func (t *tournament) promote(class int) {
	copy(t.opponents[1:], t.opponents[:slices.Index(t.opponents, class)])
	t.opponents[0] = class
}
