package smo

// leaders keeps the rows with the highest scores above a floor. Rows come in
// rising order, and a tie goes to the lower.
type leaders struct {
	heap  []leader // the weakest is first
	size  int
	floor float64 // what a score must beat
}

type leader struct {
	score float64
	row   int
}

func (a leader) weaker(b leader) bool {
	return a.score < b.score || a.score == b.score && a.row > b.row
}

func (l *leaders) reset(size int, floor float64) { l.heap, l.size, l.floor = l.heap[:0], size, floor }

// offer takes a row whose score beats the floor.
func (l *leaders) offer(row int, score float64) {
	if len(l.heap) == l.size {
		sink(l.heap, 0, leader{score, row})
	} else if l.heap = append(l.heap, leader{score, row}); len(l.heap) == l.size {
		heapify(l.heap)
	} else {
		return
	}
	l.floor = l.heap[0].score
}

// appendRows appends the leaders' rows, in no order.
func (l *leaders) appendRows(dst []int) []int {
	for _, x := range l.heap {
		dst = append(dst, x.row)
	}
	return dst
}

func heapify(h []leader) {
	for at := len(h)/2 - 1; at >= 0; at-- {
		sink(h, at, h[at])
	}
}

// sink puts x in the heap, at the given place or below it.
func sink(h []leader, at int, x leader) {
	for child := 2*at + 1; child < len(h); at, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].weaker(h[child]) {
			child++
		}
		if !h[child].weaker(x) {
			break
		}
		h[at] = h[child]
	}
	h[at] = x
}
