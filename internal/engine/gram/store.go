package gram

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Store holds the training rows in groups, such as classes. Problems that
// have a group in common share its panels, and the kernel values within it.
type Store[T simd.Float] struct {
	space  *Space[T]
	x      *rows.Matrix
	copied *copied[T] // may be nil
	groups []*segment[T]
	cache  *Cache
	pool   *par.Pool

	// Computing a value can cost less than storing it, and far more often less
	// than picking it alone out of a stored column.
	caching, picking bool
	keeping          bool // the values between groups outlive their matrix

	open     atomic.Int32 // matrices
	scratch  par.FreeList[scratch[T]]
	matrices par.FreeList[Matrix[T]]
}

// NewStore returns a store of the given groups of g's rows.
func NewStore[T simd.Float](g *Geometry, space *Space[T], groups [][]int, cache *Cache, pool *par.Pool) *Store[T] {
	s := &Store[T]{space: space, x: g.x, cache: cache, pool: pool}
	slow, rowBytes := space.sparse && space.table == nil || !g.isa.Vector(), space.columns*sizeOf[T]()
	s.caching, s.picking = slow || rowBytes > 128, slow || rowBytes > 768
	for _, rows := range groups {
		group := &segment[T]{rows: rows, panelRows: space.PanelRows()}
		group.keep = sync.OnceValue(func() bool {
			group.panels = make([]keptPanel[T], group.chunks())
			return cache.reserve(s.panelBytes(rows))
		})
		s.groups = append(s.groups, group)
	}
	return s
}

// Reserve sets memory aside for every group's panels, before kernel values take it.
func (s *Store[T]) Reserve() {
	for _, group := range s.groups {
		group.keep()
	}
	s.copyRows()
}

// Keep prepares s for many solves: if the cache has room for half of all values,
// those between groups stay in it too. Values of narrow rows are cached only if they
// all fit, and either the memory is being reused or they take three passes or more.
func (s *Store[T]) Keep() {
	rows, _ := s.x.Dims()
	bytes := float64(rows) * float64(rows) * float64(sizeOf[T]())
	s.caching = s.caching || (s.cache.source != nil || len(s.space.passes.steps) > 2) && bytes <= float64(s.cache.size)
	s.keeping = s.caching && bytes/2 <= float64(s.cache.size)
}

// caches reports whether a segment's values are kept. The few for a tiny one are not worth a page.
func (s *Store[T]) caches(g *segment[T]) bool { return s.caching && len(g.rows) > simd.Strip }

// scratch is one thread's memory for one task.
type scratch[T simd.Float] struct {
	panel   Panel[T]
	block   []T
	columns [][]T
	sums    []float64
}

// each runs tasks on the store's threads.
func (s *Store[T]) each(ctx context.Context, tasks int, run func(w *scratch[T], task int)) error {
	return s.pool.For(ctx, tasks, func(task int) {
		w := s.scratch.Get()
		defer s.scratch.Put(w)
		run(w, task)
	})
}

// panelBytes bounds the memory that the rows take in panels.
func (s *Store[T]) panelBytes(rows []int) int64 {
	bytes := int64(simd.Pad(len(rows))) * int64((s.space.columns+1)*sizeOf[T]())
	if s.space.sparse && s.space.table == nil {
		const buckets, rowHeader = 8, 48 // up to two buckets for each column in use
		var entries int64
		for _, i := range rows {
			entries += int64(len(s.x.Row(i).Values))
		}
		_, columns := s.x.Dims()
		panels := int64(len(rows)/s.space.PanelRows() + 1)
		bytes += entries*int64(2*sizeOf[T]()) + min(entries, panels*int64(columns))*buckets + panels*(4<<leastBits) + int64(len(rows))*rowHeader
	}
	return bytes
}

// Footprint bounds the bytes that one thread needs beside the cache: a panel,
// two sets of sources and a block, at both precisions.
func (g *Geometry) Footprint() int64 {
	s := g.Double()
	rows := s.PanelRows() + s.sourcesAtOnce()
	return int64(16 * (rows*s.columns + s.Batch()*s.PanelRows()))
}

// A segment is a list of rows, cut into chunks of one panel each.
type segment[T simd.Float] struct {
	rows      []int
	panelRows int
	shelf     shelf

	// keep says whether the budget has room for the panels. Without it, a chunk
	// is packed again at each use.
	keep   func() bool
	panels []keptPanel[T]
}

type keptPanel[T simd.Float] struct {
	Panel[T]
	packed sync.Once
}

func (g *segment[T]) chunks() int { return (len(g.rows) + g.panelRows - 1) / g.panelRows }

// bounds returns the range of the segment's rows that are in a chunk.
func (g *segment[T]) bounds(chunk int) (from, to int) {
	return chunk * g.panelRows, min((chunk+1)*g.panelRows, len(g.rows))
}

// panel returns a chunk's panel, packed in spare if the segment keeps none.
func (s *Store[T]) panel(g *segment[T], chunk int, spare *Panel[T]) *Panel[T] {
	from, to := g.bounds(chunk)
	if !g.keep() {
		s.space.pack(spare, s.x, s.copied, g.rows[from:to])
		return spare
	}
	kept := &g.panels[chunk]
	kept.packed.Do(func() { s.space.pack(&kept.Panel, s.x, s.copied, g.rows[from:to]) })
	return &kept.Panel
}
