package split

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Sample is a set of rows, of which some are to be held out.
type Sample struct {
	// X holds the rows of Data, encoded. Data may be nil.
	Data *data.Dataset
	X    *data.Matrix
	// Target has each row's number or class. It may be nil.
	Target []float64
}

// Groups is the rule for which rows must be held out together: those that the user
// has grouped, those that share an identifier, and the copies of a row. It returns
// each row's group, numbered as they first appear, or nil if every row is alone.
func Groups(s Sample) []int {
	n, _ := s.X.Dims()
	sets := forest(seq.Range(0, n))
	if s.Data != nil {
		joinEqual(sets, dataops.Groups(s.Data))
		_, subjects := dataops.IdentifierGroups(s.Data)
		joinEqual(sets, subjects)
	}
	joinCopies(sets, s.X, s.Target)
	return sets.groups()
}

// A forest keeps disjoint sets of rows. It holds each row's parent, and a set's root is its first row.
type forest []int

func (f forest) root(row int) int {
	for f[row] != row {
		f[row] = f[f[row]]
		row = f[row]
	}
	return row
}

func (f forest) join(a, b int) {
	a, b = f.root(a), f.root(b)
	f[max(a, b)] = min(a, b)
}

// joinEqual joins the rows that have the same key.
func joinEqual(sets forest, keys []int) {
	first := map[int]int{}
	for row, key := range keys {
		if other, seen := first[key]; seen {
			sets.join(other, row)
		} else {
			first[key] = row
		}
	}
}

// groups returns each row's set, numbered from 0, or nil if every row is alone.
func (f forest) groups() []int {
	group := make([]int, len(f))
	count := 0
	for row := range f {
		if root := f.root(row); root < row {
			group[row] = group[root]
		} else {
			group[row] = count
			count++
		}
	}
	if count == len(f) {
		return nil
	}
	return group
}
