package split

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
)

// A variety estimates, from a sample of a tally's rows, how many of them would have a pattern by chance.
type variety struct {
	tally   *tally
	size    float64     // of the sample
	sampled map[int]int // the sample's rows of each pattern
	columns map[int]*column
	// logAllZero is the logarithm of the chance of a row of zeros, under independent columns.
	logAllZero float64
}

// A column describes the sampled values of a feature that is not always zero.
type column struct {
	counts map[float64]int
	// density is the share of the possible values that occur: 1 for codes and
	// small whole numbers, and near 0 for measurements.
	density float64
}

func newVariety(t *tally) *variety {
	const sampledEntries, leastRows = 1 << 20, 1000
	height, _ := t.x.Dims()
	width := 1 + rows.Entries(t.x)/height
	sample := seq.Pick(t.patternOf, seq.Spaced(len(t.rows), max(sampledEntries/width, leastRows)))

	v := &variety{tally: t, size: float64(len(sample)), sampled: map[int]int{}, columns: map[int]*column{}}
	nonzero := map[int][]float64{}
	var order []int // of the columns, so that the sum below is repeatable
	for _, pattern := range sample {
		v.sampled[pattern]++
		for j, value := range t.row(pattern).All() {
			if value == 0 {
				continue
			}
			if nonzero[j] == nil {
				order = append(order, j)
			}
			nonzero[j] = append(nonzero[j], value)
		}
	}
	for _, j := range order {
		v.columns[j] = newColumn(nonzero[j], len(sample)-len(nonzero[j]))
		v.logAllZero += math.Log(v.shareOfZero(j))
	}
	return v
}

func newColumn(nonzero []float64, zeros int) *column {
	c := &column{counts: map[float64]int{0: zeros}, density: 1}
	for _, value := range nonzero {
		c.counts[value]++
	}
	slices.Sort(nonzero)
	values := slices.Compact(nonzero)
	var gaps []float64
	for i := 1; i < len(values); i++ {
		gaps = append(gaps, values[i]-values[i-1])
	}
	if len(gaps) > 0 {
		slices.Sort(gaps)
		c.density = gaps[0] / gaps[len(gaps)/2]
	}
	return c
}

// share returns the chance that a row has the value which a pattern has in column j. The
// pattern's own rows may be copies, so they count only as far as the column's values are dense.
func (v *variety) share(pattern, j int, value float64) float64 {
	c := v.columns[j]
	if c == nil || value == 0 {
		return v.shareOfZero(j)
	}
	others := float64(c.counts[value]-v.sampled[pattern]) / v.size
	own := float64(v.tally.count[pattern]) / float64(len(v.tally.rows))
	return others + c.density*own
}

// shareOfZero is never 0, so that it has a logarithm.
func (v *variety) shareOfZero(j int) float64 {
	c := v.columns[j]
	if c == nil {
		return 1
	}
	return float64(max(c.counts[0], 1)) / v.size
}

// expectedIfIndependent returns the number of rows times the product of the shares of a pattern's values.
func (v *variety) expectedIfIndependent(pattern int) float64 {
	logChance := v.logAllZero
	for j, value := range v.tally.row(pattern).All() {
		logChance += math.Log(v.share(pattern, j, value) / v.shareOfZero(j))
	}
	return float64(len(v.tally.rows)) * math.Exp(logChance)
}

// neighbourColumns is the most features in which neighbours differ. A change of category changes two.
const neighbourColumns = 2

// expectedFromNeighbours returns how many of a pattern's neighbours would take that
// pattern, if the values in which they differ from it were drawn again.
func (v *variety) expectedFromNeighbours(pattern int) float64 {
	row := v.tally.row(pattern)
	differing := make([]entry, 0, neighbourColumns+1)
	var expected float64
	for other, count := range v.tally.count {
		differing = differences(differing, row, v.tally.row(other))
		if other == pattern || len(differing) > neighbourColumns {
			continue
		}
		chance := 1.0
		for _, e := range differing {
			chance *= v.share(pattern, e.column, e.value)
		}
		expected += float64(count) * chance
	}
	return expected
}

type entry struct {
	column int
	value  float64
}

// differences returns the first entries in which a differs from b, as many as the buffer has room for.
func differences(buffer []entry, a, b rows.Row) []entry {
	found := buffer[:0]
	var i, j int
	for len(found) < cap(found) && (i < len(a.Values) || j < len(b.Values)) {
		columnA, columnB := rows.ColumnAt(a, i), rows.ColumnAt(b, j)
		var valueA, valueB float64
		if columnA <= columnB {
			valueA = a.Values[i]
			i++
		}
		if columnB <= columnA {
			valueB = b.Values[j]
			j++
		}
		if valueA != valueB {
			found = append(found, entry{column: min(columnA, columnB), value: valueA})
		}
	}
	return found
}
