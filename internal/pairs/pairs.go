// Package pairs serves classifiers that decide one class against one. The pairs
// of k classes come in the order (0,1), (0,2), ..., (1,2), ..., and a pair's
// decision value is above 0 for its first class.
package pairs

import (
	"iter"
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
