package grow

import "slices"

// holdOut splits the rows, in random order, into those that are fitted and those that make
// the choices. It holds out a tenth of each class: up to a fifth of a small table, and fewer
// of a large one. With under ten rows, both parts have them all.
func (g *grower) holdOut() (train, heldOut []int) {
	const fewestRows, wanted, plenty = 10, 400, 10_000
	n := g.problem.Data.Len()
	order := g.rng.Perm(n)
	if n < fewestRows {
		return order, order
	}
	oneIn := max(5, min(n/wanted, 10), n/plenty)

	seen := make([]int, g.outputs)
	var firstRows []int // of each class, as they come
	for _, row := range order {
		class := g.classOf(row)
		seen[class]++
		if seen[class] == 1 {
			firstRows = append(firstRows, row)
		}
		if seen[class]%oneIn == 0 {
			heldOut = append(heldOut, row)
		} else {
			train = append(train, row)
		}
	}
	if len(heldOut) == 0 { // every class is tiny
		return train, train
	}
	// A class too small to spare a row has one in both parts, or ignoring it would look best.
	// It goes first, since a choice may look at only the first rows.
	for _, row := range firstRows {
		if seen[g.classOf(row)] < oneIn {
			heldOut = slices.Insert(heldOut, 0, row)
		}
	}
	return train, heldOut
}

// classOf returns a row's class. A regression has a single one.
func (g *grower) classOf(row int) int {
	if g.problem.Class == nil {
		return 0
	}
	return g.problem.Class[row]
}
