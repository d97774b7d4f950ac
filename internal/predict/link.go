package predict

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Link turns least-squares scores into probabilities. Such a score f estimates its class's
// probability already, but may stray outside [0, 1]. So a probability is in proportion to
//
//	log(1 + exp((f - Floor) / Softness)) ^ Power,
//
// which is about f itself at a power of 1, and a softmax where all scores lie below the floor.
type Link struct {
	Floor    float64 `json:"floor"`
	Softness float64 `json:"softness"`
	Power    float64 `json:"power"`
}

// LinkReach is where a ramp's soft corner has given way to its straight parts, in units of the softness.
const LinkReach = 30

// Probabilities turns scores, which must sum to 1, into probabilities in place.
func (l Link) Probabilities(scores []float64) {
	for c, f := range scores {
		scores[c] = l.Power * logSoftplus((f-l.Floor)/l.Softness)
	}
	logSum := floats.LogSumExp(scores)
	for c, logit := range scores {
		scores[c] = math.Exp(logit - logSum)
	}
}

// logSoftplus returns log log(1 + e^t).
func logSoftplus(t float64) float64 {
	switch {
	case t < -LinkReach:
		return t
	case t > LinkReach:
		return math.Log(t)
	}
	return math.Log(math.Log1p(math.Exp(t)))
}

// ScoresFrom sets the scores that sum to 1, from the first's lead over each of the others.
func ScoresFrom(scores, leads []float64) {
	k := len(scores)
	first := (1 + floats.Sum(leads[:k-1])) / float64(k)
	scores[0] = first
	for c, lead := range leads[:k-1] {
		scores[c+1] = first - lead
	}
}
