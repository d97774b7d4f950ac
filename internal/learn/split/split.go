// Package split decides which rows are held out together, and assigns rows to folds.
// A fold is numbered from 0, and the same seed always gives the same folds.
package split

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Folds returns each row's fold: by [Grouped], or by [Stratified] if group is nil.
func Folds(class, group []int, folds int, seed uint64) []int {
	if group == nil {
		return Stratified(class, folds, seed)
	}
	return Grouped(class, group, folds, seed)
}

// Stratified returns each row's fold. The folds' sizes differ by at most one,
// and so do their counts of each class.
func Stratified(class []int, folds int, seed uint64) []int {
	order := shuffled(len(class), seed)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(class[a], class[b]) })
	fold := make([]int, len(class))
	for at, row := range order {
		fold[row] = at % folds
	}
	return fold
}

func shuffled(n int, seed uint64) []int { return rand.New(rand.NewPCG(seed, 1)).Perm(n) }

// Grouped returns each row's fold, which all the rows of a group share. Classes
// and groups are numbered from 0. No fold is empty if there are enough groups.
//
// The largest groups go first, each to the fold that has the least of its classes
// so far, which keeps the sum of the folds' squared shares of each class low.
func Grouped(class, group []int, folds int, seed uint64) []int {
	members := make([][]int, slices.Max(group)+1)
	totals := make([]float64, slices.Max(class)+1)
	for row, g := range group {
		members[g] = append(members[g], row)
		totals[class[row]]++
	}
	order := shuffled(len(members), seed)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(members[b]), len(members[a])) })

	sizes := make([]int, folds)
	counts := make([][]float64, folds) // of each class in each fold
	for f := range counts {
		counts[f] = make([]float64, len(totals))
	}
	// crowding is, but for constants, what a group would add to a fold's squared shares.
	crowding := func(g, f int) float64 {
		var sum float64
		for _, row := range members[g] {
			c := class[row]
			sum += counts[f][c] / (totals[c] * totals[c])
		}
		return sum
	}

	fold := make([]int, len(class))
	for _, g := range order {
		best, least := 0, crowding(g, 0)
		for f := 1; f < folds; f++ {
			if c := crowding(g, f); c < least || c == least && sizes[f] < sizes[best] {
				best, least = f, c
			}
		}
		for _, row := range members[g] {
			fold[row] = best
			counts[best][class[row]]++
		}
		sizes[best] += len(members[g])
	}
	return fold
}

// Number returns each value's rank among the distinct values, and those in order.
func Number[T cmp.Ordered](values []T) (ranks []int, distinct []T) {
	distinct = slices.Compact(slices.Sorted(slices.Values(values)))
	ranks = make([]int, len(values))
	for i, v := range values {
		ranks[i], _ = slices.BinarySearch(distinct, v)
	}
	return ranks, distinct
}

// Rows returns the rows that are outside fold f, and those in it.
func Rows(fold []int, f int) (rest, held []int) {
	for row, of := range fold {
		if of == f {
			held = append(held, row)
		} else {
			rest = append(rest, row)
		}
	}
	return rest, held
}
