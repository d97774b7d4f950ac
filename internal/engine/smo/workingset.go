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
func (d *descent[T]) neighbourhood(ctx context.Context, g gap, size int) (sides [2][]int, err error) {
	var biases [2]float64
	for side, rows := range d.sides(d.sample) {
		biases[side] = d.bias(rows, g[side])
	}
	likeness, self := d.product[:len(d.active)], 1.0
	if clear(likeness); !d.idle {
		seed := d.worst(g, biases)
		if err := d.k.Multiply(ctx, likeness, []int{seed}, []float64{1}); err != nil {
			return sides, err
		}
		at, _ := slices.BinarySearch(d.active, seed)
		self = likeness[at]
	}
	if d.Split > 0 {
		size /= 2
	}
	for side, rows := range d.sides(d.active) {
		w := &d.sets[side]
		w.begin(d.state, g[side].rows(), size)
		w.rank(d.state, rows, likeness, self, biases[side], g[side].width())
		sides[side] = w.finish(d.state)
		likeness = likeness[len(rows):]
	}
	return sides, nil
}

// worst returns the row at whichever end of the gap is farthest from its side's bias.
func (s *state) worst(g gap, biases [2]float64) (row int) {
	farthest := math.Inf(-1)
	for side, e := range g {
		for _, i := range e.rows() {
			if violation := max(s.up(i)-biases[side], biases[side]-s.down(i)); violation > farthest {
				row, farthest = i, violation
			}
		}
	}
	return row
}

// A workingSet picks one side's variables for each round.
type workingSet struct {
	rows   []int     // the fresh ones, and then those kept
	before []float64 // each one's variable, as the round began
	kept   []int
	sorted []int

	taken    []bool
	contests [2]leaders // to rise, and to fall
}

// begin takes the rows at the ends of the gap. If fewer than half of the last set's
// fresh rows moved, as when many rows are the same, it also keeps the newest free
// rows in place of some. Without them, successive rounds would undo each other's work.
func (w *workingSet) begin(s *state, ends []int, size int) {
	if w.taken == nil {
		w.taken = make([]bool, len(s.b))
	}
	for _, i := range ends {
		w.taken[i] = true
	}
	fresh, moved := len(w.rows)-len(w.kept), 0
	for at, i := range w.rows[:fresh] {
		moved += count(s.b[i] != w.before[at])
	}
	room := min(size-2*size*moved/max(fresh, 1), size*3/4)
	w.kept = w.kept[:0]
	for _, i := range w.rows {
		if len(w.kept) < room && s.free(i) && !w.taken[i] { // a free row is never set aside
			w.kept, w.taken[i] = append(w.kept, i), true
		}
	}
	w.rows = append(w.rows[:0], ends...)
	for way := range w.contests {
		w.contests[way].reset((size-len(w.kept))/2-1, 0)
	}
}

// rank gives half of the other places to rows that would rise at the given bias, and
// half to rows that would fall. With k a row's kernel value for the worst violator, and
// self that row's own, the score is violation * (k / (self - k))^2.
func (w *workingSet) rank(s *state, rows []int, likeness []float64, self, bias, width float64) {
	least := width / 20 // a free row that is content will not be once its neighbours move
	for at, i := range rows {
		// Which way a row leans is a toss-up, so that is an index and not a branch.
		violations := [2]float64{s.up(i) - bias, bias - s.down(i)}
		way := count(violations[1] > violations[0])
		// The tiny terms keep the score finite, and in the order of the violations at k = 0.
		odds := likeness[at] / (math.Abs(self-likeness[at]) + 1e-50)
		score := (violations[way] + least) * (odds*odds + 1e-100)
		if count(score > w.contests[way].floor)&count(violations[way] >= 0) != 0 && !w.taken[i] {
			w.contests[way].offer(i, score)
		}
	}
}

// finish returns the set in rising order, in which cached values are quickest to find.
func (w *workingSet) finish(s *state) []int {
	w.rows = append(w.contests[1].appendRows(w.contests[0].appendRows(w.rows)), w.kept...)
	w.before = w.before[:0]
	for _, i := range w.rows {
		w.before, w.taken[i] = append(w.before, s.b[i]), false
	}
	w.sorted = append(w.sorted[:0], w.rows...)
	slices.Sort(w.sorted)
	return w.sorted
}

// count compiles to no branch.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
