package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

// nullList stands for the length of a list that is null, and so not even empty.
const nullList = -1

// A cursor reads one field of a row group, a row at a time.
type cursor struct {
	field  *field
	values parquet.ColumnChunkValueReader
	buffer [256]parquet.Value
	unread []parquet.Value // in the buffer
	err    error           // what ended the values
}

func newCursor(f *field, group parquet.RowGroup) *cursor {
	return &cursor{field: f, values: parquet.NewColumnChunkValueReader(group.ColumnChunks()[f.leaf.Index()])}
}

// more reports whether a value is left.
func (c *cursor) more() bool {
	if len(c.unread) == 0 && c.err == nil {
		var n int
		n, c.err = c.values.ReadValues(c.buffer[:])
		c.unread = c.buffer[:n]
	}
	return len(c.unread) > 0
}

// next puts the next row's values in the cells, as far as they fit, and counts them.
func (c *cursor) next(cells []tabular.Cell) (length int, err error) {
	if !c.more() {
		return 0, damaged(c.err)
	}
	level := c.unread[0].DefinitionLevel()
	for isInRow := true; isInRow; length++ {
		if v := &c.unread[0]; length < len(cells) && !v.IsNull() {
			cells[length] = c.field.convert(v)
		}
		c.unread = c.unread[1:]
		isInRow = c.field.isList && c.more() && c.unread[0].RepetitionLevel() > 0
	}
	switch {
	case c.err != nil && !errors.Is(c.err, io.EOF):
		return 0, damaged(c.err)
	case level >= c.field.elementLevel:
		return length, nil
	case level == c.field.elementLevel-1:
		return 0, nil
	default:
		return nullList, nil
	}
}
