package smo

import (
	"context"
	"math"
	"slices"
)

// neighbourhood returns a working set of at most size of the active rows, by side.
//
// Where rows are alike, the slow part of the error is local: weight has to pass
// between neighbours, which only a set that holds them all can arrange. So the set
// lies around the worst violator. But the nearest rows can be of no use, such as short
// rows that are nearest to all others. So after an idle round, distance does not count.
func (d *descent[T]) neighbourhood(ctx context.Context, g gap, size int) (set [2][]int, err error) {
	s := d.state
	var biases [2]float64
	for side, rows := range s.problem.sides(d.sample) {
		biases[side] = s.bias(rows, g[side])
	}

	// The kernel's values for the worst violator: against each active row, and against itself.
	similarity := d.product[:len(d.active)]
	clear(similarity)
	self := 1.0
	if !d.idle {
		worst := s.worstViolator(g, biases)
		if err := d.k.Multiply(ctx, similarity, []int{worst}, []float64{1}); err != nil {
			return set, err
		}
		at, _ := slices.BinarySearch(d.active, worst)
		self = similarity[at]
	}

	if s.problem.Split > 0 {
		size /= 2
	}
	for side, rows := range s.problem.sides(d.active) {
		w := &d.sets[side]
		w.begin(s, g[side].rows(), size)
		w.rank(s, rows, similarity, self, biases[side], g[side].width())
		set[side] = w.finish(s)
		similarity = similarity[len(rows):]
	}
	return set, nil
}

// worstViolator returns the row at whichever end of the gap is farthest from its side's bias.
func (s *state) worstViolator(g gap, biases [2]float64) (row int) {
	farthest := math.Inf(-1)
	for side, e := range g {
		for _, i := range e.rows() {
			violation := max(s.up(i)-biases[side], biases[side]-s.down(i))
			if violation > farthest {
				row, farthest = i, violation
			}
		}
	}
	return row
}

// A workingSet picks one side's variables for each round.
type workingSet struct {
	rows   []int     // the fresh ones, and then those kept from the last round
	before []float64 // each one's variable, as the round began
	kept   []int
	sorted []int

	taken      []bool
	candidates [2]topRows // to rise, and to fall
}

// begin takes the rows at the ends of the gap, and keeps some of the last set's newest free rows.
func (w *workingSet) begin(s *state, ends []int, size int) {
	if w.taken == nil {
		w.taken = make([]bool, len(s.b))
	}
	for _, i := range ends {
		w.taken[i] = true
	}
	room := w.roomToKeep(s, size)
	w.kept = w.kept[:0]
	for _, i := range w.rows {
		if len(w.kept) < room && s.free(i) && !w.taken[i] { // a free row is never set aside
			w.kept = append(w.kept, i)
			w.taken[i] = true
		}
	}
	w.rows = append(w.rows[:0], ends...)
	for way := range w.candidates {
		w.candidates[way].reset((size-len(w.kept))/2-1, 0)
	}
}

// roomToKeep returns how many rows of the last set may stay. That is none if half of
// its fresh rows moved, and up to three quarters of the set if fewer did, as when many
// rows are the same. Without them, successive rounds would undo each other's work.
func (w *workingSet) roomToKeep(s *state, size int) int {
	fresh := w.rows[:len(w.rows)-len(w.kept)]
	moved := 0
	for at, i := range fresh {
		moved += indicator(s.b[i] != w.before[at])
	}
	return min(size-2*size*moved/max(len(fresh), 1), size*3/4)
}

// rank gives half of the other places to rows that would rise at the given bias, and
// half to rows that would fall. With k a row's kernel value for the worst violator, and
// self that row's own, the score is violation * (k / (self - k))^2.
func (w *workingSet) rank(s *state, rows []int, similarity []float64, self, bias, width float64) {
	// This keeps the score finite, and in the order of the violations at k = 0.
	const tiny = 1e-50
	// A free row that violates nothing will do so once its neighbours move.
	leastViolation := width / 20
	for at, i := range rows {
		// No processor can predict which way a row leans, so that is an index and not a branch.
		violations := [2]float64{s.up(i) - bias, bias - s.down(i)}
		way := indicator(violations[1] > violations[0])
		odds := similarity[at] / (math.Abs(self-similarity[at]) + tiny)
		score := (violations[way] + leastViolation) * (odds*odds + tiny*tiny)
		qualifies := indicator(score > w.candidates[way].floor) & indicator(violations[way] >= 0)
		if qualifies != 0 && !w.taken[i] {
			w.candidates[way].add(i, score)
		}
	}
}

// finish returns the set in rising order, in which cached values are quickest to find.
func (w *workingSet) finish(s *state) []int {
	for way := range w.candidates {
		w.rows = w.candidates[way].appendRows(w.rows)
	}
	w.rows = append(w.rows, w.kept...)
	w.before = w.before[:0]
	for _, i := range w.rows {
		w.before = append(w.before, s.b[i])
		w.taken[i] = false
	}
	w.sorted = append(w.sorted[:0], w.rows...)
	slices.Sort(w.sorted)
	return w.sorted
}

// indicator returns 1 or 0. It compiles to no branch.
func indicator(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
