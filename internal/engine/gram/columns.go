package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

// denseColumns are the columns that a panel stores in full: all those of dense
// rows, or the well-filled ones of sparse rows.
type denseColumns struct {
	count int

	listed bool    // otherwise they are the first count columns
	list   []int32 // in rising order
	places []int32 // for each of the first columns, its place in the list, or -1
}

// mostPlaces bounds the look-up table. Later columns are searched for.
const mostPlaces = 1 << 18

// filledColumns returns the columns that are nonzero in a good share of a sparse sample.
// Stored densely, they are faster, and can be centred.
func filledColumns(sample []rows.Row) denseColumns {
	// A sparse product costs as much as 25 dense ones, and comes up for the square of
	// the share of rows that are filled. So a column pays from one row in five.
	enough := max(len(sample)/5+1, 2)
	var list []int32
	counts := map[int32]int{}
	for _, row := range sample {
		for _, j := range row.Index {
			counts[j]++
			if counts[j] == enough {
				list = append(list, j)
			}
		}
	}
	slices.Sort(list)
	return denseColumns{count: len(list), listed: true, list: list, places: placesIn(list)}
}

// placesIn returns the look-up table of a list, up to its last column or to mostPlaces.
func placesIn(list []int32) []int32 {
	if len(list) == 0 {
		return nil
	}
	last := int(list[len(list)-1])
	places := slices.Repeat([]int32{-1}, min(last+1, mostPlaces))
	for at, j := range list {
		if int(j) < len(places) {
			places[j] = int32(at)
		}
	}
	return places
}

// find returns where a column is among the dense ones, if it is.
func (d *denseColumns) find(column int) (at int, ok bool) {
	switch {
	case !d.listed:
		return column, column < d.count
	case column < len(d.places):
		return int(d.places[column]), d.places[column] >= 0
	case len(d.places) < mostPlaces:
		return 0, false
	}
	return slices.BinarySearch(d.list, int32(column))
}
