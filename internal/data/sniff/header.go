package sniff

import (
	"math"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/format/decimal"
)

// isHeader reports whether the first record differs in kind from those below it.
func isHeader(records []Record, notation cell.Notation) bool {
	if hasCounterUnderBlank(records) {
		return true
	}
	top := firstRow{records: len(records)}
	for j, field := range records[0].Fields {
		top.compare(notation.Parse(field), columnOf(records[1:], j, notation))
		if top.hasWordOverNumbers {
			return true
		}
	}
	if len(top.numbers) == 0 {
		return top.uniqueTexts > top.dataTexts
	}
	return top.numbersCountColumns() || top.numbersAreAScale()
}

// A firstRow sums up how the cells of a sample's first record compare with their columns.
type firstRow struct {
	records int // in the sample

	hasWordOverNumbers bool
	uniqueTexts        int // that do not recur in their column
	dataTexts          int // that recur, or are dates

	numbers       []float64
	outliers      int // numbers far from all in their column
	overFractions int // numbers whose column is not all whole
}

func (f *firstRow) compare(top cell.Value, below []cell.Value) {
	switch {
	case top.IsNumber():
		f.numbers = append(f.numbers, top.Number())
		if isOutlier(top.Number(), below) {
			f.outliers++
		}
		if slices.ContainsFunc(below, func(v cell.Value) bool { return v.Number() != math.Trunc(v.Number()) }) {
			f.overFractions++
		}
	case top.IsMissing() || decimal.IsNonFinite(top.Text()):
	case slices.Contains(below, top) || top.IsDate():
		f.dataTexts++
	case isNumeric(below):
		f.hasWordOverNumbers = true
	default:
		f.uniqueTexts++
	}
}

// numbersCountColumns reports whether the numbers are names such as pandas' 0, 1,
// 2. A count that is short, or starts at 1, could be data, and needs more proof.
func (f *firstRow) numbersCountColumns() bool {
	const (
		recordsOverFractions = 5
		recordsBesideAName   = 20
	)
	first := f.numbers[0]
	for j, x := range f.numbers {
		if x != first+float64(j) {
			return false
		}
	}
	if first == 0 && len(f.numbers) >= 3 {
		return true
	}
	if first != 0 && first != 1 || len(f.numbers) < 2 {
		return false
	}
	return f.overFractions == len(f.numbers) && f.records > recordsOverFractions ||
		f.uniqueTexts > 0 && f.records > recordsBesideAName
}

// numbersAreAScale reports whether the numbers are names such as wavelengths or
// years: in order, and unlike their columns. One other column's name may follow.
func (f *firstRow) numbersAreAScale() bool {
	const fewestNames = 3
	names := max(len(f.numbers)-1, fewestNames)
	return f.records > FewestRecords && f.outliers >= names && isMonotonic(f.numbers[:names])
}

func columnOf(records []Record, j int, notation cell.Notation) []cell.Value {
	var values []cell.Value
	for _, r := range records {
		if j < len(r.Fields) {
			values = append(values, notation.Parse(r.Fields[j]))
		}
	}
	return values
}

func isNumeric(values []cell.Value) bool {
	counts := cell.CountTypes(slices.All(values))
	return counts.Numbers > 0 && !counts.Textual()
}

// hasCounterUnderBlank reports whether the first column has no name, and counts the rows from 0 or 1.
func hasCounterUnderBlank(records []Record) bool {
	countsFrom := func(first int) bool {
		for i, r := range records[1:] {
			if r.Fields[0] != strconv.Itoa(first+i) {
				return false
			}
		}
		return true
	}
	return len(records) >= FewestRecords && records[0].Fields[0] == "" && (countsFrom(0) || countsFrom(1))
}

// isOutlier reports whether x is further from the numbers than they are wide.
func isOutlier(x float64, values []cell.Value) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v.IsNumber() {
			low, high = min(low, v.Number()), max(high, v.Number())
		}
	}
	return x > high+(high-low) || x < low-(high-low)
}

func isMonotonic(numbers []float64) bool {
	rising, falling := true, true
	for i := 1; i < len(numbers); i++ {
		rising = rising && numbers[i] > numbers[i-1]
		falling = falling && numbers[i] < numbers[i-1]
	}
	return rising || falling
}
