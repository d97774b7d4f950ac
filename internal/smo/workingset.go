package smo

import (
	"context"
	"math"
	"slices"
)

// A workingSet picks one side's variables for each round.
//
// Where rows are alike, the slow part of the error is local: weight has to pass
// between neighbours, which only a set that holds them all can arrange. So a set is
// the neighbourhood of the worst violator, the seed. Where no row is much nearer to
// the seed than another, it comes down to the worst violators.
type workingSet struct {
	rows     []int
	contests [2]leaders // to rise, and to fall
}

// neighbourhood returns at most size of the active rows, by side. They include
// the two ends of each side's gap.
func (d *descent[T]) neighbourhood(ctx context.Context, g gap, size int) (sides [2][]int, err error) {
	sides = d.sides(d.active)
	var (
		biases [2]float64
		seed   int
		worst  = math.Inf(-1)
	)
	for side := range sides {
		biases[side] = d.bias(d.sides(d.sample)[side], g[side])
		for _, i := range g[side].rows() {
			if v := max(d.up(i)-biases[side], biases[side]-d.down(i)); v > worst {
				seed, worst = i, v
			}
		}
	}
	likeness := d.product[:len(d.active)]
	if err := d.k.Multiply(ctx, likeness, []int{seed}, []float64{1}); err != nil {
		return sides, err
	}
	at, _ := slices.BinarySearch(d.active, seed)
	self := likeness[at]
	if d.Split > 0 {
		size /= 2
	}
	for side, rows := range sides {
		sides[side] = d.sets[side].choose(d.state, rows, likeness, self, g[side], biases[side], size)
		likeness = likeness[len(rows):]
	}
	return sides, nil
}

// choose takes half of its rows among those that would rise at the given bias, and
// half among those that would fall. With k a row's kernel value for the seed, and
// self the seed's own, it ranks them by violation * (k / (self - k))^2.
func (w *workingSet) choose(s *state, rows []int, likeness []float64, self float64, e ends, bias float64, size int) []int {
	for way := range w.contests {
		w.contests[way].reset(size/2-1, 0)
	}
	// A free row that is content now will not be once its neighbours move.
	least := e.width() / 20
	for at, i := range rows {
		// Which way a row leans is a toss-up, so that is an index and not a branch.
		violations := [2]float64{s.up(i) - bias, bias - s.down(i)}
		way := count(violations[1] > violations[0])
		// The tiny term keeps rows of no likeness in the order of their violations.
		odds := likeness[at] / (math.Abs(self-likeness[at]) + 1e-50)
		score := (violations[way] + least) * (odds*odds + 1e-100)
		if count(score > w.contests[way].floor)&count(violations[way] >= 0) != 0 && i != e.topRow && i != e.bottomRow {
			w.contests[way].offer(i, score)
		}
	}
	w.rows = w.contests[1].appendRows(w.contests[0].appendRows(append(w.rows[:0], e.rows()...)))
	slices.Sort(w.rows)
	return w.rows
}

// count compiles to no branch.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
