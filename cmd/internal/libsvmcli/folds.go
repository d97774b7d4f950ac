package libsvmcli

import (
	"cmp"
	"slices"

	"github.com/kernwright/kernwright/internal/learn/fit"
)

// A generator gives what glibc's rand gives when it has not been seeded: each
// number is the sum of those 3 and 31 places back, less its lowest bit.
type generator struct {
	last [31]uint32
	at   int // the oldest
}

func newGenerator() *generator {
	g := &generator{last: [31]uint32{1}, at: 3}
	for i := 1; i < len(g.last); i++ {
		g.last[i] = uint32(uint64(g.last[i-1]) * 16807 % (1<<31 - 1))
	}
	for range 310 {
		g.next()
	}
	return g
}

func (g *generator) next() int {
	sum := g.last[g.at] + g.last[(g.at+31-3)%31]
	g.last[g.at], g.at = sum, (g.at+1)%31
	return int(sum >> 1)
}

// deal shuffles the rows in place, and cuts them into folds.
func (g *generator) deal(rows []int, folds int) [][]int {
	for i := range rows {
		j := i + g.next()%(len(rows)-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	cut := func(fold int) int { return int(int64(fold) * int64(len(rows)) / int64(folds)) }
	dealt := make([][]int, folds)
	for fold := range dealt {
		dealt[fold] = rows[cut(fold):cut(fold+1)]
	}
	return dealt
}

// folds returns the rows of each of LIBSVM's folds, in its order. It deals each
// class in turn, unless there is a fold for every row.
func (g *generator) folds(p *fit.Problem, count int) [][]int {
	stratified := p.Class != nil && count < p.Data.Len()
	groups := make([][]int, max(len(p.Labels), 1))
	for row := range p.Data.Len() {
		group := 0
		if stratified {
			group = p.Class[row]
		}
		groups[group] = append(groups[group], row)
	}
	folds := make([][]int, count)
	for _, rows := range groups {
		for fold, dealt := range g.deal(rows, count) {
			folds[fold] = append(folds[fold], dealt...)
		}
	}
	return folds
}

// dealer returns LIBSVM's inner folds. Within a class it takes the rows in the
// order of the outer folds, if there are any.
func (g *generator) dealer(p *fit.Problem, outer [][]int) fit.Dealer {
	rank := make([]int, p.Data.Len())
	for at, row := range slices.Concat(outer...) {
		rank[row] = at
	}
	return func(rows []int) []uint8 {
		places := make([]int, len(rows))
		for i := range places {
			places[i] = i
		}
		if outer != nil {
			slices.SortFunc(places, func(i, j int) int {
				return cmp.Or(cmp.Compare(p.Class[rows[i]], p.Class[rows[j]]), cmp.Compare(rank[rows[i]], rank[rows[j]]))
			})
		}
		folds := make([]uint8, len(rows))
		for fold, dealt := range g.deal(places, fit.InnerFolds) {
			for _, i := range dealt {
				folds[i] = uint8(fold)
			}
		}
		return folds
	}
}
