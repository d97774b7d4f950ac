package fit

import (
	"iter"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
)

// A batch has at least so many duals, unless it is the last, so that threads seldom wait for its end.
const batchDuals = 4096

// A pair names an output, and the groups that it trains on. Only a classifier's has a second group.
type pair struct{ output, first, second int }

const noGroup = -1

// onlyPair is the one output of a regression or a novelty detector.
var onlyPair = pair{second: noGroup}

func (p pair) groups() []int {
	if p.second == noGroup {
		return []int{p.first}
	}
	return []int{p.first, p.second}
}

// A tile is one thread's task: a single dual, or all the duals between two bundles of small
// classes. Those are too small to pay for a matrix each, and share one block of kernel values.
type tile struct {
	single          pair
	firsts, seconds *bundle // nil for a single dual
}

func (t tile) isSingle() bool { return t.firsts == nil }

// A batch is the tiles of the outputs from one up to another. Outputs are
// packed after each batch, so that only a batch's are ever held apart.
type batch struct {
	from, to int
	tiles    []tile
	pairs    iter.Seq[pair] // in order
	// done is the share of the rows of all the duals that this batch and those before it have.
	done float64
}

// batches yields the batches that make up all the outputs, in order.
func (s *Session) batches() iter.Seq[batch] {
	return func(yield func(batch) bool) {
		if s.problem.Task != model.Classify {
			yield(batch{to: 1, tiles: []tile{{single: onlyPair}}, pairs: slices.Values([]pair{onlyPair}), done: 1})
			return
		}
		classes := len(s.problem.Groups)
		all := s.bundles()
		rowsInAll := s.problem.Data.Len()
		rowsLeft := rowsInAll
		var b batch
		firstClass := 0 // of the batch
		for i, firsts := range all {
			for _, seconds := range all[i:] {
				b.tiles = appendTiles(b.tiles, firsts, seconds, classes)
			}
			rowsLeft -= len(firsts.rows)
			classesLeft := classes - firsts.to
			b.to = pairs.Count(classes) - pairs.Count(classesLeft)
			if b.to-b.from < batchDuals && classesLeft > 0 {
				continue
			}
			// Each row is in a dual with each other class.
			b.done = 1 - float64(rowsLeft)/float64(rowsInAll)*float64(classesLeft-1)/float64(max(classes-1, 1))
			whole := tile{firsts: &bundle{from: firstClass, to: firsts.to}, seconds: &bundle{to: classes}}
			b.pairs = whole.pairs(classes)
			if !yield(b) {
				return
			}
			b = batch{from: b.to, tiles: b.tiles[:0]}
			firstClass = firsts.to
		}
	}
}

// appendTiles appends the tiles of the duals between two bundles, or within one.
func appendTiles(tiles []tile, firsts, seconds *bundle, classes int) []tile {
	between := tile{firsts: firsts, seconds: seconds}
	for p := range between.pairs(classes) {
		if firsts.square != nil && seconds.square != nil && classes > 2 {
			return append(tiles, between)
		}
		tiles = append(tiles, tile{single: p})
	}
	return tiles
}

// pairs yields the pairs between the tile's bundles, among so many classes.
func (t tile) pairs(classes int) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		for first := t.firsts.from; first < t.firsts.to; first++ {
			for second := max(t.seconds.from, first+1); second < t.seconds.to; second++ {
				if !yield(pair{output: pairs.Index(first, second, classes), first: first, second: second}) {
					return
				}
			}
		}
	}
}

// eachDual calls visit with each of a tile's duals and its kernel matrix, which are valid
// during the call.
func (s *Session) eachDual(f *formulation, t tile, visit func(dual, smo.Kernel)) {
	if t.isSingle() {
		k, release := s.source.Open(t.single.groups()...)
		defer release()
		visit(f.dual(t.single, nil), k)
		return
	}

	w := s.workspaces.Get()
	defer s.workspaces.Put(w)
	firsts, seconds := t.firsts.square(), t.seconds.square()
	w.between = s.block(w.between.Values, t.firsts, t.seconds)
	w.mirrored = transposed(w.mirrored.Values, w.between, len(t.firsts.rows), len(t.seconds.rows))
	k := smo.Kernel{ISA: s.isa, Double: &w.matrix, Largest: s.largest}
	groups := s.problem.Groups
	for p := range t.pairs(len(groups)) {
		i, j := t.firsts.start(p.first), t.seconds.start(p.second)
		w.matrix.Sizes = [2]int{len(groups[p.first]), len(groups[p.second])}
		w.matrix.Blocks[0] = [2]smo.Block{firsts.From(i, i), w.between.From(i, j)}
		w.matrix.Blocks[1] = [2]smo.Block{w.mirrored.From(j, i), seconds.From(j, j)}
		w.reset()
		visit(f.dual(p, w), k)
	}
}
