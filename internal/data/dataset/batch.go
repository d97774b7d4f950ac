package dataset

import "sync"

// A Batch is the place of some rows in a file that is read a run of rows at a time.
type Batch struct {
	First   int  // the rows in earlier batches
	More    bool // rows follow
	Tallies *Tallies
}

// Tallies holds what has been counted in each batch of one file.
type Tallies struct {
	mu     sync.Mutex
	counts map[any]map[int][]int // by owner, and then by the batch's first row
}

// Total records an owner's counts for the batch, in place of any that it had, and
// returns their sums over the file so far.
func (b Batch) Total(owner any, counts []int) []int {
	t := b.Tallies
	if t == nil {
		return counts
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[any]map[int][]int{}
	}
	if t.counts[owner] == nil {
		t.counts[owner] = map[int][]int{}
	}
	t.counts[owner][b.First] = counts
	sums := make([]int, len(counts))
	for _, ofBatch := range t.counts[owner] {
		for i, count := range ofBatch {
			sums[i] += count
		}
	}
	return sums
}
