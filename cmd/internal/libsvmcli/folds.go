package libsvmcli

// These folds are kept apart from package split's on purpose. To print the figures of
// LIBSVM's -v and -b, they must be its folds row for row: from C's rand, in its order of calls.

import (
	"cmp"
	"slices"

	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
)

// shuffleAndCut shuffles the rows in place, and cuts them into so many folds.
func shuffleAndCut(random *generator, rows []int, count int) [][]int {
	for i := range rows {
		j := i + random.next()%(len(rows)-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	start := func(fold int) int { return int(int64(fold) * int64(len(rows)) / int64(count)) }
	folds := make([][]int, count)
	for fold := range folds {
		folds[fold] = rows[start(fold):start(fold+1)]
	}
	return folds
}

// outerFolds returns the rows of each fold of -v, in LIBSVM's order. It cuts up each
// class in turn, unless there is a fold for every row.
func outerFolds(random *generator, p *problem.Problem, count int) [][]int {
	groups := p.Groups
	if count >= p.Data.Len() {
		groups = [][]int{seq.Range(0, p.Data.Len())}
	}
	folds := make([][]int, count)
	for _, group := range groups {
		for fold, rows := range shuffleAndCut(random, slices.Clone(group), count) {
			folds[fold] = append(folds[fold], rows...)
		}
	}
	return folds
}

// innerFolds assigns the folds on which -b calibrates. Within a class LIBSVM takes the
// rows in the order of the outer folds, if there are any.
func innerFolds(random *generator, p *problem.Problem, outer [][]int) fit.FoldAssigner {
	rank := make([]int, p.Data.Len())
	for i, row := range slices.Concat(outer...) {
		rank[row] = i
	}
	return func(rows []int) []uint8 {
		order := seq.Range(0, len(rows))
		if outer != nil {
			slices.SortFunc(order, func(i, j int) int {
				a, b := rows[i], rows[j]
				return cmp.Or(cmp.Compare(p.Class[a], p.Class[b]), cmp.Compare(rank[a], rank[b]))
			})
		}
		foldOf := make([]uint8, len(rows))
		for fold, members := range shuffleAndCut(random, order, fit.InnerFolds) {
			for _, i := range members {
				foldOf[i] = uint8(fold)
			}
		}
		return foldOf
	}
}
