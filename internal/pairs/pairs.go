// Package pairs serves classifiers that decide one class against one. The pairs
// of k classes come in the order (0,1), (0,2), ..., (1,2), ..., and a pair's
// decision value is above 0 for its first class.
package pairs

import (
	"iter"

	"github.com/kernwright/kernwright/metric"
)

// Count returns the number of pairs of k classes.
func Count(k int) int { return k * (k - 1) / 2 }

// All yields the first and the second class of each pair of k classes, in order.
func All(k int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for first := range k {
			for second := first + 1; second < k; second++ {
				if !yield(first, second) {
					return
				}
			}
		}
	}
}

// Index returns the place among the pairs of two of k classes, given in either order.
func Index(a, b, k int) int {
	first, second := min(a, b), max(a, b)
	return first*(2*k-first-1)/2 + second - first - 1
}

// AUC returns the mean [metric.AUC] over the pairs of k classes that occur in truth
// (Hand and Till's measure), or nil if none does. Unless positive is negative,
// only that class's pairs count. The function gives a row's decision value
// between its true class and another, which favours the earlier when it is high.
func AUC(k, positive int, truth []int, decision func(row, other int) float64) *float64 {
	members := make([][]int, k)
	for row, class := range truth {
		if class >= 0 && class < k {
			members[class] = append(members[class], row)
		}
	}
	scores := func(class, other int) []float64 {
		s := make([]float64, len(members[class]))
		for i, row := range members[class] {
			s[i] = decision(row, other)
		}
		return s
	}
	var sum, count float64
	for a := range k {
		for b := a + 1; b < k; b++ {
			if len(members[a]) > 0 && len(members[b]) > 0 && (positive < 0 || positive == a || positive == b) {
				sum, count = sum+metric.AUC(scores(a, b), scores(b, a)), count+1
			}
		}
	}
	if count == 0 {
		return nil
	}
	return new(sum / count)
}
