package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// places say where the values of some rows lie in any cached column of a matrix.
type places[T simd.Float] struct {
	pageValues int // in a page
	runs       []pageRun
	lanes      []int32 // for each row, its place in its page
}

// A pageRun is a range of the rows whose values lie in one page of each column.
type pageRun struct{ part, page, from, to int }

// findPlaces makes p the places of the given rows. They are quickest to read if the rows rise.
func (m *cachedMatrix[T]) findPlaces(p *places[T], rows []int) {
	p.pageValues = m.store.arithmetic.panelRows()
	p.runs = p.runs[:0]
	p.lanes = p.lanes[:0]
	for a, i := range rows {
		inPart, inPage, lane := m.locate(i)
		p.lanes = append(p.lanes, int32(lane))
		last := len(p.runs) - 1
		if last >= 0 && p.runs[last].part == inPart && p.runs[last].page == inPage {
			p.runs[last].to++
		} else {
			p.runs = append(p.runs, pageRun{part: inPart, page: inPage, from: a, to: a + 1})
		}
	}
}

// locate returns where a row's value lies among a column's entries.
func (m *cachedMatrix[T]) locate(row int) (inPart, inPage, lane int) {
	if m.usesSubset() {
		row, _ = slices.BinarySearch(m.restriction, row)
	}
	inPart = len(m.parts) - 1
	for row < m.parts[inPart].first {
		inPart--
	}
	p := m.parts[inPart]
	row -= p.first
	return inPart, row / p.segment.panelRows, row % p.segment.panelRows
}

// pick copies the values at the places out of n columns. For each, column gives its entry in every
// part, and where its values go. Nearly every read misses the cache, so four columns go side by side.
func (p *places[T]) pick(slabs [][]byte, n int, column func(at int) (entries []*entry, dst []T)) {
	for first := 0; first < n; first += pickedTogether {
		var entries [pickedTogether][]*entry
		var dst, pages [pickedTogether][]T
		for c := range entries {
			entries[c], dst[c] = column(min(first+c, n-1))
		}
		for _, r := range p.runs {
			for c := range pages {
				pages[c] = pageValues[T](slabs, entries[c][r.part].pages[r.page], p.pageValues)
			}
			pickLanes(&dst, &pages, r.from, p.lanes[:r.to])
		}
	}
}

const pickedTogether = 4

// pickLanes is kept tight, so that the processor sees far enough ahead to overlap its misses.
func pickLanes[T simd.Float](dst, pages *[pickedTogether][]T, from int, lanes []int32) {
	n, size := len(lanes), len(pages[0])
	a, b := dst[0][:n], dst[1][:n]
	c, d := dst[2][:n], dst[3][:n]
	p, q := pages[0], pages[1][:size]
	r, s := pages[2][:size], pages[3][:size]
	for i := uint(from); i < uint(n); i++ {
		lane := lanes[i]
		a[i], b[i] = p[lane], q[lane]
		c[i], d[i] = r[lane], s[lane]
	}
}
