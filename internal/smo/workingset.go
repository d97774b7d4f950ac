package smo

// A workingSet picks the variables of each round.
type workingSet struct {
	rows, previous []int
	taken          []bool
	rising         leaders
	falling        leaders
}

// choose returns at most size of the active rows: the worst violators at both
// ends of the gap, and the newest free rows of the last set, without which
// successive rounds undo each other's work.
func (w *workingSet) choose(s *state, active []int, size int, e ends) []int {
	if w.taken == nil {
		w.taken = make([]bool, len(s.b))
	}
	// A free row is never set aside, so these are all active.
	kept := w.previous[:0]
	for _, i := range w.rows {
		if s.free(i) && len(kept) < size/2 {
			kept, w.taken[i] = append(kept, i), true
		}
	}

	fresh := size - len(kept)
	w.rising.reset(fresh, e.bottom)
	w.falling.reset(fresh, -e.top)
	for _, i := range active {
		if up := s.up(i); up > w.rising.floor && !w.taken[i] {
			w.rising.offer(i, up)
		}
		if down := -s.down(i); down > w.falling.floor && !w.taken[i] {
			w.falling.offer(i, down)
		}
	}

	w.rows, w.previous = w.rows[:0], kept
	ends := [2][]leader{w.rising.sorted(), w.falling.sorted()}
	for rank := range fresh {
		for _, end := range ends {
			if rank < len(end) && len(w.rows) < fresh && !w.taken[end[rank].row] {
				w.rows, w.taken[end[rank].row] = append(w.rows, end[rank].row), true
			}
		}
	}
	w.rows = append(w.rows, kept...)
	for _, i := range w.rows {
		w.taken[i] = false
	}
	return w.rows
}
