package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// blockBuffers is the memory of one call of [Source.Block].
type blockBuffers struct {
	panel   panel[float64]
	queries queries[float64]
}

func (s *cachedSource) Block(dst []float64, first, second []int) {
	if len(second) == 0 {
		return
	}
	w := s.blocks.Get()
	defer s.blocks.Put(w)
	store, a := s.double, s.double.arithmetic
	store.pack(&w.panel, second)
	for batch := range slices.Chunk(first, a.batch()) {
		a.reset(&w.queries, len(batch))
		for _, row := range batch {
			store.addQuery(&w.queries, row)
		}
		a.block(dst, &w.panel, &w.queries, 0, len(batch))
		dst = dst[len(batch)*w.panel.lanes():]
	}
}

func (s *precomputedSource) Block(dst []float64, first, second []int) {
	m := s.matrix([][]int{first})
	columns := seq.Pick(s.training.Precomputed.Columns, second)
	for a := range first {
		copy(dst[a*simd.Pad(len(second)):], m.row(a, columns))
	}
}
