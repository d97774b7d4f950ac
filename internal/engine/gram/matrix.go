package gram

import (
	"context"
	"sync"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Matrix is the kernel matrix of some groups of a store, whose rows it
// numbers from 0 in the order of the groups. One goroutine may use it at a time.
type Matrix[T simd.Float] struct {
	store  *Store[T]
	rows   []int // in the store's data
	groups []part[T]

	// parts cover the rows that are computed: the groups, or else the subset.
	parts       []part[T]
	restriction []int
	subset      segment[T]
	reserved    int64     // for the subset's panels
	whole       []float64 // a product over all rows, from which a restriction is picked

	plans  []plan[T] // one for each part
	square square[T]
}

// A part is a segment that lies in a matrix.
type part[T simd.Float] struct {
	*segment[T]
	first int // where its rows start in a product
	// foreign holds the values for sources in other groups, which serve this
	// matrix alone. It is nil for a subset, and if the store keeps them.
	foreign *shelf
}

// shelfFor returns where the part's values for a column of the matrix are kept.
func (p part[T]) shelfFor(column int) *shelf {
	if p.foreign == nil || column >= p.first && column < p.first+len(p.rows) {
		return &p.shelf
	}
	return p.foreign
}

// Open returns the matrix of the given groups. Close releases it.
func (s *Store[T]) Open(groups ...int) *Matrix[T] {
	m := s.matrices.Get()
	m.store, m.rows, m.groups = s, m.rows[:0], m.groups[:0]
	for _, g := range groups {
		p := part[T]{s.groups[g], len(m.rows), nil}
		if !s.keeping {
			p.foreign = new(shelf)
		}
		m.groups = append(m.groups, p)
		m.rows = append(m.rows, s.groups[g].rows...)
	}
	m.parts, m.plans = m.groups, resize(m.plans, len(groups))
	s.open.Add(1)
	return m
}

// Close frees the kernel values that no other matrix can use.
func (m *Matrix[T]) Close() {
	m.Restrict(nil)
	for _, p := range m.groups {
		if p.foreign != nil {
			m.store.cache.empty(p.foreign)
		}
	}
	m.store.open.Add(-1)
	m.store.matrices.Put(m)
}

// Restrict makes Multiply cover only the given rows, which must rise, or all
// again if they are nil. Square must then stay among them.
func (m *Matrix[T]) Restrict(rows []int) {
	if rows != nil && !m.wholeColumnsPay(len(rows)) {
		m.Isolate(rows)
		return
	}
	m.store.cache.empty(&m.subset.shelf)
	m.restriction, m.parts = rows, m.groups
}

// Isolate is Restrict, for rows that are of no use with the others.
func (m *Matrix[T]) Isolate(rows []int) {
	store, s := m.store, &m.subset
	store.cache.empty(&s.shelf)
	m.restriction, m.parts = rows, []part[T]{{segment: s}}
	s.rows, s.panelRows = s.rows[:0], store.space.PanelRows()
	for _, i := range rows {
		s.rows = append(s.rows, m.rows[i])
	}
	s.keep = sync.OnceValue(func() bool {
		if more := store.panelBytes(s.rows) - m.reserved; more > 0 {
			if !store.cache.reserve(more) {
				return false
			}
			m.reserved += more
		}
		s.panels = append(s.panels, make([]keptPanel[T], max(0, s.chunks()-len(s.panels)))...)
		for i := range s.panels {
			s.panels[i].packed = sync.Once{}
		}
		return true
	})
}

// wholeColumnsPay reports whether a restriction to so many rows is best served
// from whole cached columns, which outlive it. They must fit the cache, and
// reading them must cost less than computing the restricted ones again.
func (m *Matrix[T]) wholeColumnsPay(rows int) bool {
	s := m.store
	bytes := float64(rows) * float64(len(m.rows)*sizeOf[T]()) * float64(s.open.Load())
	return s.caching && rows > simd.Strip && bytes <= float64(s.cache.size) && len(m.rows) <= rows*max(2, s.space.columns/16)
}

// usesSubset reports whether the rows that are computed are just the restriction.
func (m *Matrix[T]) usesSubset() bool { return m.parts[0].segment == &m.subset }

// Multiply sets dst to the sum of weights[j] times column columns[j], added in
// that order. It has one element for each row in the current restriction.
func (m *Matrix[T]) Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	if m.restriction == nil || m.usesSubset() {
		return m.multiply(ctx, dst, columns, weights)
	}
	m.whole = resize(m.whole, len(m.rows))
	err := m.multiply(ctx, m.whole, columns, weights)
	for at, i := range m.restriction {
		dst[at] = m.whole[i]
	}
	return err
}

func (m *Matrix[T]) multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	clear(dst)
	s := m.store
	// A batch bounds the memory for sources, and the time between looks at ctx.
	for first, batch := 0, s.space.sourcesAtOnce(); first < len(columns); first += batch {
		tasks := 0
		for at, p := range m.parts {
			m.plans[at].make(m, p, columns[first:min(first+batch, len(columns))])
			tasks += m.plans[at].tasks()
		}
		err := s.each(ctx, tasks, func(w *scratch[T], task int) {
			at := 0
			for ; task >= m.plans[at].tasks(); at++ {
				task -= m.plans[at].tasks()
			}
			m.plans[at].run(w, dst[m.parts[at].first:], task, weights[first:])
		})
		for at := range m.parts {
			s.cache.release(m.plans[at].entries, err == nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
