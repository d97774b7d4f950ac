package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A plan says which columns over one segment are cached, and which to compute.
type plan[T simd.Float] struct {
	store   *Store[T]
	segment *segment[T]
	cached  []bool
	entries []*entry // for each column: its values if cached, else where they go, or nil
	missing Sources[T]
	slabs   [][]byte
}

// sourcesAtOnce is the number of columns in a plan, which is fewer for wide rows.
func (s *Space[T]) sourcesAtOnce() int { return max(12, min(1020, (1<<18)/(s.columns+1))) }

// make pins all the columns that are cached before it makes room for the others.
func (p *plan[T]) make(m *Matrix[T], part part[T], columns []int) {
	s := m.store
	p.store, p.segment = s, part.segment
	p.cached, p.entries = resize(p.cached, len(columns)), resize(p.entries, len(columns))
	caching := s.caches(part.segment)
	for j, column := range columns {
		if p.entries[j] = nil; caching {
			p.entries[j] = s.cache.find(part.shelfFor(column), m.rows[column])
		}
		p.cached[j] = p.entries[j] != nil
	}
	s.space.Reset(&p.missing, len(columns))
	for j, column := range columns {
		if p.cached[j] {
			continue
		}
		s.space.addRow(&p.missing, s.x, s.copied, m.rows[column])
		if caching {
			p.entries[j] = s.cache.create(part.shelfFor(column), m.rows[column], part.chunks())
		}
	}
	if caching {
		p.slabs = s.cache.memory()
	}
}

// span is the number of chunks in a task. Memory is fastest in long runs, so where
// there is nothing to compute, a task takes several.
func (p *plan[T]) span() int {
	if len(p.missing.terms) > 0 {
		return 1
	}
	return max(1, min((16<<10)/pageBytes(p.store.space.sparse), p.segment.chunks()/2/p.store.pool.Threads()))
}

func (p *plan[T]) tasks() int { return (p.segment.chunks() + p.span() - 1) / p.span() }

// run adds the weighted columns to one task's rows of dst, which covers the segment.
func (p *plan[T]) run(w *scratch[T], dst []float64, task int, weights []float64) {
	first, end := task*p.span(), min((task+1)*p.span(), p.segment.chunks())
	from, _ := p.segment.bounds(first)
	_, to := p.segment.bounds(end - 1)
	w.sums = resize(w.sums, simd.Pad(to-from))
	clear(w.sums[copy(w.sums, dst[from:to]):])
	if len(p.missing.terms) > 0 {
		p.add(w, first, weights)
	} else {
		p.addCached(w, first, weights)
	}
	copy(dst[from:to], w.sums)
}

// addCached adds the weighted columns to the sums, which start at the given chunk.
func (p *plan[T]) addCached(w *scratch[T], first int, weights []float64) {
	for j := 0; j < len(p.entries); j += streams {
		chunk := first
		for sums := range slices.Chunk(w.sums, p.segment.panelRows) {
			w.columns = w.columns[:0]
			for _, e := range p.entries[j:min(j+streams, len(p.entries))] {
				w.columns = append(w.columns, pageValues[T](p.slabs, e.pages[chunk], len(sums)))
			}
			p.store.space.Accumulate(sums, w.columns, weights[j:])
			chunk++
		}
	}
}

// add adds the weighted columns over one chunk to the sums. Cached or not, they are
// added in order, so that the sum does not depend on the cache.
func (p *plan[T]) add(w *scratch[T], chunk int, weights []float64) {
	space, lanes := p.store.space, len(w.sums)
	w.block, w.columns = resize(w.block, space.Batch()*lanes), w.columns[:0]
	flush := func() {
		space.Accumulate(w.sums, w.columns, weights)
		weights, w.columns = weights[len(w.columns):], w.columns[:0]
	}

	var (
		panel    *Panel[T]
		ready    []T // computed columns that are not yet used
		computed int
	)
	for j, e := range p.entries {
		if p.cached[j] {
			w.columns = append(w.columns, pageValues[T](p.slabs, e.pages[chunk], lanes))
			continue
		}
		if len(ready) == 0 {
			flush() // before the block is overwritten
			if panel == nil {
				panel = p.store.panel(p.segment, chunk, &w.panel)
			}
			n := min(space.Batch(), len(p.missing.terms)-computed)
			space.Block(w.block, panel, &p.missing, computed, computed+n)
			ready, computed = w.block[:n*lanes], computed+n
		}
		if e != nil {
			space.ops.Stream(pageValues[T](p.slabs, e.pages[chunk], lanes), ready)
		}
		w.columns, ready = append(w.columns, ready[:lanes]), ready[lanes:]
	}
	flush()
	space.ops.Fence()
}
