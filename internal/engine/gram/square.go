package gram

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// square is the memory of [Matrix.Square].
type square[T simd.Float] struct {
	runs    []run
	lanes   []int32  // for each row, its place in its page
	entries []*entry // for each row, its entry in each part

	cached, missing []int // indices into the square's rows
	missingRows     []int // in the store's data
	sources         Sources[T]
}

// A run is a range of the square's rows whose values lie in one page of each column.
type run struct{ part, page, from, to int }

// Square sets dst[a*stride+b] to the kernel's value for rows[a] and rows[b]. Where
// values are costly, it computes only those for which neither row's column is cached.
func (m *Matrix[T]) Square(ctx context.Context, dst []T, stride int, rows []int) error {
	q := &m.square
	m.sortOut(rows)
	defer m.store.cache.release(q.entries, false)
	const rowsInTask = 64
	slabs, panelRows := m.store.cache.memory(), m.store.space.PanelRows()
	err := m.store.each(ctx, (len(q.cached)+rowsInTask-1)/rowsInTask, func(_ *scratch[T], task int) {
		for _, a := range q.cached[task*rowsInTask : min((task+1)*rowsInTask, len(q.cached))] {
			entries, row := q.entries[a*len(m.parts):], dst[a*stride:]
			for _, r := range q.runs {
				pickLanes(row[r.from:r.to], pageValues[T](slabs, entries[r.part].pages[r.page], panelRows), q.lanes[r.from:r.to])
			}
			for _, b := range q.missing {
				dst[b*stride+a] = row[b]
			}
		}
	})
	if err != nil {
		return err
	}
	return m.computeMissing(ctx, dst, stride)
}

// pickLanes is kept tight, so that the processor sees far enough ahead to overlap its misses.
func pickLanes[T simd.Float](dst, values []T, lanes []int32) {
	dst = dst[:len(lanes)]
	for i, lane := range lanes {
		dst[i] = values[lane]
	}
}

// sortOut pins the cached columns among the rows, and lists the others.
func (m *Matrix[T]) sortOut(rows []int) {
	s, q := m.store, &m.square
	q.runs, q.lanes, q.entries = q.runs[:0], q.lanes[:0], q.entries[:0]
	q.cached, q.missing, q.missingRows = q.cached[:0], q.missing[:0], q.missingRows[:0]
	for a, i := range rows {
		for p := 0; s.picking && p < len(m.parts); p++ {
			q.entries = append(q.entries, s.cache.find(m.parts[p].shelfFor(i), m.rows[i]))
		}
		if s.picking && !slices.Contains(q.entries[a*len(m.parts):], nil) {
			q.cached = append(q.cached, a)
		} else {
			q.missing, q.missingRows = append(q.missing, a), append(q.missingRows, m.rows[i])
		}
	}
	for a := 0; len(q.cached) > 0 && a < len(rows); a++ {
		part, page, lane := m.place(rows[a])
		if last := len(q.runs) - 1; last < 0 || q.runs[last].part != part || q.runs[last].page != page {
			q.runs = append(q.runs, run{part, page, a, a})
		}
		q.runs[len(q.runs)-1].to++
		q.lanes = append(q.lanes, int32(lane))
	}
}

// place returns where a row's value lies among a column's entries.
func (m *Matrix[T]) place(row int) (part, page, lane int) {
	if m.usesSubset() {
		row, _ = slices.BinarySearch(m.restriction, row)
	}
	p := len(m.parts) - 1
	for row < m.parts[p].first {
		p--
	}
	row -= m.parts[p].first
	return p, row / m.parts[p].panelRows, row % m.parts[p].panelRows
}

func (m *Matrix[T]) computeMissing(ctx context.Context, dst []T, stride int) error {
	s, q := m.store, &m.square
	// Narrow panels give each thread a share of even a small square.
	n, width, batch := len(q.missing), s.space.PanelRows()/2, s.space.Batch()
	for first, atOnce := 0, s.space.sourcesAtOnce(); first < n; first += atOnce {
		rows := q.missingRows[first:min(first+atOnce, n)]
		s.space.Reset(&q.sources, len(rows))
		for _, row := range rows {
			s.space.addRow(&q.sources, s.x, s.copied, row)
		}
		err := s.each(ctx, (n+width-1)/width, func(w *scratch[T], chunk int) {
			from, to := chunk*width, min((chunk+1)*width, n)
			s.space.pack(&w.panel, s.x, s.copied, q.missingRows[from:to])
			lanes := w.panel.Lanes()
			w.block = resize(w.block, batch*lanes)
			for j := range rows {
				if j%batch == 0 {
					s.space.Block(w.block, &w.panel, &q.sources, j, min(j+batch, len(rows)))
				}
				row, values := dst[q.missing[first+j]*stride:], w.block[j%batch*lanes:]
				if len(q.cached) == 0 {
					copy(row[from:to], values)
					continue
				}
				for lane, b := range q.missing[from:to] {
					row[b] = values[lane]
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
