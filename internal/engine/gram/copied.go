package gram

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// copied holds the coordinates of all of a store's rows, one after another. Every
// round packs some of them anew, and copying costs far less than converting.
type copied[T simd.Float] struct {
	columns       int
	values, terms []T
}

func (c *copied[T]) row(i int) (coordinates []T, term T) {
	return c.values[i*c.columns:][:c.columns], c.terms[i]
}

// copyRows makes the copy of dense rows, if it takes only a small part of the budget.
func (s *Store[T]) copyRows() {
	rows, _ := s.x.Dims()
	columns := s.space.columns
	bytes := int64(rows) * int64((columns+1)*sizeOf[T]())
	if s.space.sparse || s.space.table != nil || bytes > s.cache.size/8 || !s.cache.reserve(bytes) {
		return
	}
	const rowsInTask = 1024
	c := &copied[T]{columns, make([]T, rows*columns), make([]T, rows)}
	_ = s.pool.For(context.Background(), (rows+rowsInTask-1)/rowsInTask, func(task int) { // which never ends
		for i := task * rowsInTask; i < min((task+1)*rowsInTask, rows); i++ {
			c.terms[i] = s.space.load(c.values[i*columns:][:columns], s.x.Row(i))
		}
	})
	s.copied = c
}
