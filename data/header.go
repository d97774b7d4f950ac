package data

import (
	"math"
	"slices"
	"strconv"
)

// below returns column j of all records but the first.
func (l layout) below(records []record, j int) []Value {
	var values []Value
	for _, r := range records[1:] {
		if j < len(r.fields) {
			values = append(values, l.cell(r.fields[j]))
		}
	}
	return values
}

// isHeader reports whether the first record differs in kind from those below it.
func (l layout) isHeader(records []record) bool {
	if hasCounter(records) {
		return true
	}
	var numbers []float64
	// Strangers are texts that do not recur in their column, and outliers are
	// numbers far from all in theirs.
	strangers, regulars, outliers, fractional := 0, 0, 0, 0
	for j, field := range records[0].fields {
		top, below := l.cell(field), l.below(records, j)
		switch n := takeCensus(slices.All(below)); {
		case top.isNumber:
			if numbers = append(numbers, top.number); isOutlier(top.number, below) {
				outliers++
			}
			if slices.ContainsFunc(below, func(v Value) bool { return v.number != math.Trunc(v.number) }) {
				fractional++
			}
		case top.text == "" || nonFinite(top.text):
		case slices.Contains(below, top) || isDate(top.text):
			regulars++
		case n.numbers > 0 && !n.textual():
			return true
		default:
			strangers++
		}
	}
	if len(numbers) == 0 {
		return strangers > regulars
	}
	// Numbers can be names: pandas' 0, 1, 2, ..., or wavelengths or years in
	// order, which one other column's name may follow.
	counting := len(numbers) >= 3 && numbers[0] == 0 ||
		len(numbers) >= 2 && (numbers[0] == 0 || numbers[0] == 1) && (fractional == len(numbers) && len(records) > 5 || strangers > 0 && len(records) > 20)
	for j, x := range numbers {
		counting = counting && x == numbers[0]+float64(j)
	}
	ordered := max(len(numbers)-1, 3)
	return counting || len(records) > 3 && outliers >= ordered && isMonotonic(numbers[:ordered])
}

// hasCounter reports whether the first column counts the rows from 0 or 1, under a blank.
func hasCounter(records []record) bool {
	counts := func(from int) bool {
		for i, r := range records[1:] {
			if r.fields[0] != strconv.Itoa(from+i) {
				return false
			}
		}
		return true
	}
	return len(records) > 2 && records[0].fields[0] == "" && (counts(0) || counts(1))
}

// isOutlier reports whether x is further from the numbers than they are wide.
func isOutlier(x float64, values []Value) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v.isNumber {
			low, high = min(low, v.number), max(high, v.number)
		}
	}
	return x > high+(high-low) || x < low-(high-low)
}

func isMonotonic(numbers []float64) bool {
	rising, falling := true, true
	for i := 1; i < len(numbers); i++ {
		rising, falling = rising && numbers[i] > numbers[i-1], falling && numbers[i] < numbers[i-1]
	}
	return rising || falling
}
