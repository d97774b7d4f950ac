package smo

// topRows keeps the rows with the highest scores above a floor. Rows come in rising
// order, and a tie goes to the lower. It is not built on container/heap, which
// would allocate for each row.
type topRows struct {
	heap  []scoredRow // once it is full, the weakest is first
	size  int
	floor float64 // what a score must beat
}

type scoredRow struct {
	score float64
	row   int
}

func (a scoredRow) weaker(b scoredRow) bool {
	return a.score < b.score || a.score == b.score && a.row > b.row
}

func (t *topRows) reset(size int, floor float64) {
	*t = topRows{heap: t.heap[:0], size: size, floor: floor}
}

// add takes a row whose score beats the floor.
func (t *topRows) add(row int, score float64) {
	x := scoredRow{score: score, row: row}
	if len(t.heap) == t.size {
		siftDown(t.heap, 0, x)
		t.floor = t.heap[0].score
		return
	}
	t.heap = append(t.heap, x)
	if len(t.heap) == t.size {
		heapify(t.heap)
		t.floor = t.heap[0].score
	}
}

// appendRows appends the rows, in no order.
func (t *topRows) appendRows(dst []int) []int {
	for _, x := range t.heap {
		dst = append(dst, x.row)
	}
	return dst
}

func heapify(heap []scoredRow) {
	for at := len(heap)/2 - 1; at >= 0; at-- {
		siftDown(heap, at, heap[at])
	}
}

// siftDown puts x in the heap, at the given place or below it.
func siftDown(heap []scoredRow, at int, x scoredRow) {
	for 2*at+1 < len(heap) {
		child := 2*at + 1
		if child+1 < len(heap) && heap[child+1].weaker(heap[child]) {
			child++
		}
		if !heap[child].weaker(x) {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = x
}
