package split

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/internal/seq"
)

// Equal rows need not be copies. Independent rows of a few categories are often equal, and
// fresh rows will equal them too, so to hold them out together would understate a model.
// Rows are copies only if they repeat in a way that chance does not explain.

// joinCopies joins the copies of each row. The target may be nil.
func joinCopies(sets forest, x *rows.Matrix, target []float64) {
	all := seq.Range(0, len(sets))
	t := newTally(x, all)
	if len(t.first) == len(all) {
		return
	}
	if originals := joinMultiples(sets, t.patternOf, target); len(originals) < len(all) {
		t = newTally(x, originals)
	}
	copied := t.copied()
	for at, pattern := range t.patternOf {
		if copied[pattern] {
			sets.join(t.first[pattern], t.rows[at])
		}
	}
}

// joinMultiples finds a table that was repeated k times over, however little its rows
// vary: each of its records, a pattern with a target, occurs a multiple of k times.
// It joins equal records k at a time, and returns the first row of each such set.
func joinMultiples(sets forest, patternOf []int, target []float64) (originals []int) {
	const leastRecords = 20 // whose counts are all even by chance once in a million
	type record struct {
		pattern int
		target  float64
	}
	members := map[record][]int{}
	for row, pattern := range patternOf {
		r := record{pattern: pattern}
		if target != nil {
			r.target = target[row]
		}
		members[r] = append(members[r], row)
	}
	k := 0
	for _, equal := range members {
		k = gcd(k, len(equal))
	}
	// A few records with many rows each are a designed experiment.
	if k == 1 || len(members) < max(leastRecords, k) {
		return seq.Range(0, len(patternOf))
	}
	for _, equal := range members {
		count := len(equal) / k
		for i, row := range equal {
			sets.join(equal[i%count], row)
		}
		originals = append(originals, equal[:count]...)
	}
	slices.Sort(originals)
	return originals
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// A tally counts the patterns, or distinct rows, among some rows of a matrix.
type tally struct {
	x         *rows.Matrix
	rows      []int
	patternOf []int // of each of those rows
	first     []int // row of each pattern
	count     []int // of each pattern's rows
}

func newTally(x *rows.Matrix, among []int) *tally {
	t := &tally{x: x, rows: among}
	t.first, t.patternOf = distinct.Groups(x, among)
	t.count = make([]int, len(t.first))
	for _, pattern := range t.patternOf {
		t.count[pattern]++
	}
	return t
}

func (t *tally) row(pattern int) rows.Row { return t.x.Row(t.first[pattern]) }

// copied says which patterns' rows are copies. Such a pattern repeats far more than
// it would if the columns were independent, and their dependence is not the reason.
func (t *tally) copied() []bool {
	const (
		farMore = 20
		// A pattern with more than one part in this of the rows is a common case, such as all zeros.
		commonDivisor = 5
	)
	n := len(t.rows)
	copied := make([]bool, len(t.count))
	if len(t.count) == n || t.isCategorical() {
		return copied
	}
	v := newVariety(t)
	for pattern, count := range t.count {
		common := count > manyRows && count > n/commonDivisor
		copied[pattern] = count > 1 && !common && float64(count-1) > farMore*v.expectedIfIndependent(pattern)
	}
	if slices.Contains(copied, true) && t.neighboursExplain(v, copied) {
		clear(copied)
	}
	return copied
}

// manyRows is the count above which equal rows may be a category.
const manyRows = 20

// isCategorical reports whether nearly every row is one of many that are equal. The
// columns then describe a category, such as a store, however many they are.
func (t *tally) isCategorical() bool {
	const nearlyAll = 0.8
	inCategories := 0
	for _, count := range t.count {
		if count > manyRows {
			inCategories += count
		}
	}
	return float64(inCategories) > nearlyAll*float64(len(t.rows))
}

// neighboursExplain reports whether the suspected patterns repeat by chance after all, as
// where columns are correlated. Rows that are equal by chance come with rows that are
// nearly equal, and copies do not. Patterns that repeat above suspicion play no part.
func (t *tally) neighboursExplain(v *variety, suspected []bool) bool {
	const (
		probes  = 64
		farMore = 4 // than an estimate that is already generous
	)
	var judged []int // the pattern of each row
	var observed float64
	for _, pattern := range t.patternOf {
		if suspected[pattern] || t.count[pattern] == 1 {
			judged = append(judged, pattern)
			observed += float64(t.count[pattern] - 1)
		}
	}
	observed /= float64(len(judged))

	probed := seq.Pick(judged, seq.Spaced(len(judged), probes))
	var expected float64
	for _, pattern := range probed {
		expected += v.expectedFromNeighbours(pattern) / float64(len(probed))
	}
	return observed <= farMore*expected
}
