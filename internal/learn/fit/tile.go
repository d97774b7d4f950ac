package fit

import (
	"context"
	"iter"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

const (
	// bundleRows is the most rows in a bundle of small classes.
	bundleRows = 64
	// A batch has at least so many duals, unless it is the last, so that threads seldom wait for its end.
	batchDuals = 4096
)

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

// A bundle is the classes from one up to another: small ones, or a single large one.
type bundle struct {
	from, to int
	rows     int
}

func (b bundle) small() bool { return b.rows <= bundleRows }

// bundles cuts the classes into bundles.
func bundles(groups [][]int) []bundle {
	var all []bundle
	for class, rows := range groups {
		last := len(all) - 1
		if last >= 0 && all[last].rows+len(rows) <= bundleRows {
			all[last].to++
			all[last].rows += len(rows)
		} else {
			all = append(all, bundle{from: class, to: class + 1, rows: len(rows)})
		}
	}
	return all
}

// A tile is one thread's task: a single dual, or all the duals between two bundles of small
// classes. Those are too small to fill a vector, so their kernel values are computed together.
type tile struct {
	single          pair
	firsts, seconds bundle // zero for a single dual
}

func (t tile) isSingle() bool { return t.firsts == bundle{} }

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
		all := bundles(s.problem.Groups)
		rowsInAll := s.problem.Data.Len()
		rowsLeft := rowsInAll
		var b batch
		firstClass := 0 // of the batch
		for i, firsts := range all {
			for _, seconds := range all[i:] {
				b.tiles = appendTiles(b.tiles, firsts, seconds, classes)
			}
			rowsLeft -= firsts.rows
			classesLeft := classes - firsts.to
			b.to = pairs.Count(classes) - pairs.Count(classesLeft)
			if b.to-b.from < batchDuals && classesLeft > 0 {
				continue
			}
			// Each row is in a dual with each other class.
			b.done = 1 - float64(rowsLeft)/float64(rowsInAll)*float64(classesLeft-1)/float64(max(classes-1, 1))
			b.pairs = tile{firsts: bundle{from: firstClass, to: firsts.to}, seconds: bundle{to: classes}}.pairs(classes)
			if !yield(b) {
				return
			}
			b = batch{from: b.to, tiles: b.tiles[:0]}
			firstClass = firsts.to
		}
	}
}

// appendTiles appends the tiles of the duals between two bundles, or within one.
func appendTiles(tiles []tile, firsts, seconds bundle, classes int) []tile {
	between := tile{firsts: firsts, seconds: seconds}
	for p := range between.pairs(classes) {
		if firsts.small() && seconds.small() && classes > 2 {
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
// during the call. It gives up if ctx ends.
func (s *Session) eachDual(ctx context.Context, f *formulation, t tile, visit func(dual, smo.Kernel)) {
	if t.isSingle() {
		k, release := s.source.Open(t.single.groups()...)
		defer release()
		visit(f.dual(t.single, nil), k)
		return
	}

	w := s.workspaces.Get()
	defer s.workspaces.Put(w)
	k, err := s.storeValues(ctx, t, w)
	if err != nil {
		return
	}
	for p := range t.pairs(len(s.problem.Groups)) {
		w.reset()
		w.matrix.Rows = append(w.matrix.Rows[:0], w.places[p.first]...)
		w.matrix.Rows = append(w.matrix.Rows, w.places[p.second]...)
		visit(f.dual(p, w), k)
	}
}

// storeValues puts in w the kernel values among all the rows of a tile's bundles. It returns their kernel.
func (s *Session) storeValues(ctx context.Context, t tile, w *workspace) (smo.Kernel, error) {
	groups := seq.Range(t.firsts.from, t.firsts.to)
	if t.seconds != t.firsts {
		groups = append(groups, seq.Range(t.seconds.from, t.seconds.to)...)
	}
	if w.places == nil {
		w.places = make([][]int, len(s.problem.Groups))
		w.matrix.Stride = 2 * bundleRows
		w.matrix.Values = make([]float64, w.matrix.Stride*w.matrix.Stride)
	}
	all := seq.Range(0, w.matrix.Stride)
	rows := 0
	for _, g := range groups {
		w.places[g] = all[rows:][:len(s.problem.Groups[g])]
		rows += len(w.places[g])
	}

	k, release := s.source.Open(groups...)
	defer release()
	err := k.Double.Square(ctx, w.matrix.Values, w.matrix.Stride, all[:rows])
	return smo.Kernel{ISA: k.ISA, Double: &w.matrix, Largest: k.Largest}, err
}
