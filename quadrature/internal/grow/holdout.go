package grow

import (
	"slices"

	"github.com/kernwright/kernwright/internal/learn/split"
)

// holdOut splits the rows, in random order, into those that are fitted and those that make
// the choices. It holds out a tenth of each class's groups: up to a fifth of a small table, and
// fewer of a large one. With under ten groups, both parts have all the rows.
func (g *grower) holdOut() (train, heldOut []int) {
	const fewestGroups, wanted, plenty = 10, 400, 10_000
	n := g.problem.Data.Len()
	groups := split.Members(g.problem.Together(), n, g.rng)
	if len(groups) < fewestGroups {
		all := slices.Concat(groups...)
		return all, all
	}
	oneIn := max(5, min(len(groups)/wanted, 10), len(groups)/plenty)

	seen := make([]int, g.outputs)
	for _, group := range groups {
		class := g.classOf(group[0])
		seen[class]++
		if seen[class]%oneIn == 0 {
			heldOut = append(heldOut, group...)
		} else {
			train = append(train, group...)
		}
	}
	if len(groups) < n { // so that the first few rows are not those of fewer groups
		g.shuffle(train)
		g.shuffle(heldOut)
	}
	if len(heldOut) == 0 { // every class is tiny
		return train, train
	}
	return train, g.withEveryClass(heldOut, train)
}

// withEveryClass adds a training row of each class that was too small to spare one, as ignoring
// that class would look best. It goes first, since a choice may look at only the first rows.
func (g *grower) withEveryClass(heldOut, train []int) []int {
	present := make([]bool, g.outputs)
	for _, row := range heldOut {
		present[g.classOf(row)] = true
	}
	for _, row := range train {
		if class := g.classOf(row); !present[class] {
			present[class] = true
			heldOut = slices.Insert(heldOut, 0, row)
		}
	}
	return heldOut
}

func (g *grower) shuffle(rows []int) {
	g.rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

// classOf returns a row's class. A regression has a single one.
func (g *grower) classOf(row int) int {
	if g.problem.Class == nil {
		return 0
	}
	return g.problem.Class[row]
}
