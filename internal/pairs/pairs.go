// Package pairs serves classifiers that decide one class against one.
package pairs

import (
	"slices"

	"github.com/kernwright/kernwright/metric"
)

// Index returns the place of two of k classes, given in either order, in the
// sequence (0,1), (0,2), ..., (1,2), ...
func Index(a, b, k int) int {
	a, b = min(a, b), max(a, b)
	return a*(2*k-a-1)/2 + b - a - 1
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

// A sigmoid turns a pair's decision value into a probability.
type sigmoid interface {
	comparable
	At(decision float64) float64
}

// Softmax reports whether all pairs have one sigmoid, with no offset. The
// probabilities of a model with a score for each class are then a softmax of those.
func Softmax[S sigmoid](sigmoids []S) bool {
	return !slices.ContainsFunc(sigmoids, func(s S) bool { return s != sigmoids[0] || s.At(0) != 0.5 })
}
