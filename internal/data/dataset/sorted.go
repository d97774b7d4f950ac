package dataset

import (
	"iter"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
)

// A sortKey yields the rows of a column that have a value, and that as a number.
type sortKey = iter.Seq2[int, float64]

// SortedRuns returns, for each column by which the rows are sorted, the rows at which
// its value changes. Each column after the first is sorted within the runs of those
// before it. Any column counts, ignored ones too, but for a clock: dates, or a number
// that moves in even steps.
func (d *Dataset) SortedRuns() (changes [][]int) {
	startsRun := make([]bool, d.Rows)
	keys := d.sortKeys()
	for next := 0; next < len(keys); {
		rows := changesIfSorted(keys[next], startsRun)
		next++
		if rows == nil {
			continue
		}
		changes = append(changes, rows)
		for _, row := range rows {
			startsRun[row] = true
		}
		next = 0 // an earlier column may be sorted within these runs
	}
	return changes
}

// changesIfSorted returns the rows within runs at which a key changes, if it
// always does so in one direction and is no clock.
func changesIfSorted(key sortKey, startsRun []bool) (changes []int) {
	const evenWithin = 1e-6 // of a step
	var firstStep float64
	isClock := true
	previous := math.NaN()
	for row, value := range key {
		step := value - previous
		previous = value
		if startsRun[row] || math.IsNaN(step) {
			continue
		}
		if firstStep == 0 {
			firstStep = step
		}
		if step*firstStep < 0 {
			return nil
		}
		if step != 0 {
			changes = append(changes, row)
		}
		isClock = isClock && math.Abs(step-firstStep) < evenWithin*math.Abs(firstStep)
	}
	if isClock {
		return nil
	}
	return changes
}

func (d *Dataset) sortKeys() (keys []sortKey) {
	for _, c := range d.Columns {
		keys = append(keys, columnKey(c))
	}
	if d.Target != nil && !slices.Contains(d.Columns, d.Target) {
		keys = append(keys, columnKey(d.Target))
	}
	if x := d.Matrix(); x != nil && !x.Sparse() {
		for j := range d.Array.Width() {
			keys = append(keys, func(yield func(int, float64) bool) {
				for row := range d.Rows {
					if !yield(row, x.At(row, j)) {
						return
					}
				}
			})
		}
	}
	return keys
}

// columnKey numbers texts as they first appear, so that they are sorted if equal ones lie together.
func columnKey(c *table.Column) sortKey {
	return func(yield func(int, float64) bool) {
		ranks := map[cell.Value]float64{}
		for row, v := range c.All() {
			value := v.Number()
			switch {
			case v.IsMissing():
				continue
			case v.IsDate():
				return
			case !v.IsNumber():
				if _, seen := ranks[v]; !seen {
					ranks[v] = float64(len(ranks))
				}
				value = ranks[v]
			}
			if !yield(row, value) {
				return
			}
		}
	}
}
