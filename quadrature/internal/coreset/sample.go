package coreset

import (
	"math/rand/v2"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
)

// A sample is some rows of a table, with their weights.
type sample struct {
	rows    []int
	weights []float64
}

func (s sample) pick(places []int) sample {
	return sample{rows: seq.Pick(s.rows, places), weights: seq.Pick(s.weights, places)}
}

// atMost returns so many random rows, or all of them for 0.
func (s sample) atMost(n int, rng *rand.Rand) sample {
	if n == 0 || n >= len(s.rows) {
		return s
	}
	return s.pick(rng.Perm(len(s.rows))[:n])
}

// every returns each stride-th row, ending with the last, which is the furthest from a chain's start.
func (s sample) every(stride int) sample {
	var places []int
	for place := (len(s.rows) - 1) % stride; place < len(s.rows); place += stride {
		places = append(places, place)
	}
	return s.pick(places)
}

// merged returns the first row of each group, with the weight of them all. Nil groups are single rows.
func (s sample) merged(groupOf []int) sample {
	if groupOf == nil {
		return s
	}
	var firsts sample
	placeOf := map[int]int{}
	for at, row := range s.rows {
		place, seen := placeOf[groupOf[row]]
		if seen {
			firsts.weights[place] += s.weights[at]
			continue
		}
		placeOf[groupOf[row]] = len(firsts.rows)
		firsts.rows = append(firsts.rows, row)
		firsts.weights = append(firsts.weights, s.weights[at])
	}
	return firsts
}

// independent returns rows that may be taken for independent draws, as a permutation
// test needs: those of a chain are far apart, and copies or the rows of one subject
// count once. The sample has rows of d in rising order, and x has all of d, encoded.
// Copies, unless nil, has the same number for rows of d that are known to be copies.
func (s sample) independent(d *data.Dataset, x *data.Matrix, copies []int, rng *rand.Rand) (sample, diag.Notes) {
	groupOf := split.Groups(split.Sample{Data: d, X: x})
	originals := s.merged(copies).merged(groupOf)
	place := diag.Place{File: d.Name()}
	if !newSeries(x, originals.rows, rng).isChain(dataops.SortedRuns(d)) {
		if len(originals.rows) == len(s.rows) {
			return s, nil
		}
		note := diag.Notef("the p-value counts %d rows as %d, since the others repeat a row or its identifier",
			len(s.rows), len(originals.rows))
		return originals, diag.Notes{note.At(place)}
	}

	const cause = "neighbouring rows are alike, as in a Markov chain"
	stride := newSeries(x, s.rows, rng).stride()
	spaced := s.every(stride).merged(copies).merged(groupOf)
	note := diag.Notef("%s, so the p-value rests on %d rows that are %d apart", cause, len(spaced.rows), stride)
	if stride == len(s.rows) {
		note = diag.Warnf("%s, and they drift too slowly to count as more than one draw in the p-value", cause).
			Advise("give a longer chain").
			Advise("shuffle the rows if they are independent")
	}
	return spaced, diag.Notes{note.At(place)}
}
