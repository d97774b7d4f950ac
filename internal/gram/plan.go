package gram

import "github.com/kernwright/kernwright/internal/simd"

// A plan says which columns over one segment are cached, and which to compute.
type plan[T simd.Float] struct {
	store   *Store[T]
	segment *segment[T]
	cached  []bool
	entries []*entry // for each column: its values if cached, else where they go, or nil
	missing Sources[T]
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
		s.space.addRow(&p.missing, s.x, m.rows[column])
		if caching {
			p.entries[j] = s.cache.create(part.shelfFor(column), m.rows[column], part.chunks())
		}
	}
}

// add adds the weighted columns over one chunk to dst. Cached or not, they are
// added in order, so that the sum does not depend on the cache.
func (p *plan[T]) add(w *scratch[T], dst []float64, chunk int, weights []float64) {
	space, lanes := p.store.space, simd.Pad(len(dst))
	w.sums, w.block, w.columns = resize(w.sums, lanes), resize(w.block, space.Batch()*lanes), w.columns[:0]
	clear(w.sums[copy(w.sums, dst):])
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
			w.columns = append(w.columns, pageValues[T](e.pages[chunk], lanes))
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
			copy(pageValues[T](e.pages[chunk], lanes), ready)
		}
		w.columns, ready = append(w.columns, ready[:lanes]), ready[lanes:]
	}
	flush()
	copy(dst, w.sums)
}
