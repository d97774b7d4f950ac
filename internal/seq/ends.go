package seq

import "slices"

// Ends holds, for each of a list of blocks, the number of items up to its end.
type Ends []int

// Total returns the number of items in all the blocks.
func (e Ends) Total() int {
	if len(e) == 0 {
		return 0
	}
	return e[len(e)-1]
}

// Add appends a block of so many items.
func (e *Ends) Add(items int) { *e = append(*e, e.Total()+items) }

// Find returns the block that has item i, and the item's place in it.
func (e Ends) Find(i int) (block, place int) {
	if i < e[0] {
		return 0, i
	}
	block, _ = slices.BinarySearch(e, i+1)
	return block, i - e[block-1]
}
