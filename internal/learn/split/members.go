package split

import (
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
)

// Members lists the rows of each group that [Groups] has found among n rows.
// The groups are in random order, and so are the rows within each.
func Members(group []int, n int, rng *rand.Rand) [][]int {
	if group == nil {
		return slices.Collect(slices.Chunk(rng.Perm(n), 1))
	}
	members := make([][]int, slices.Max(group)+1)
	for _, row := range rng.Perm(n) {
		members[group[row]] = append(members[group[row]], row)
	}
	return seq.Pick(members, rng.Perm(len(members)))
}
