package encode

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/machine"
)

// The sizes of a number, and of a sparse entry with its index.
const numberBytes, entryBytes = 8, 12

// checkRoom refuses to take so many more bytes for d's rows, if they do not fit in memory beside it.
func checkRoom(d *dataset.Dataset, bytes float64) error {
	return diag.Locate(machine.CheckRoom(bytesOf(d)+bytes, d.Rows), d.FilePlace())
}

// bytesOf returns about how much memory d's cells take.
func bytesOf(d *dataset.Dataset) float64 {
	switch {
	case d.Array == nil:
		return numberBytes * float64(d.Rows) * float64(len(d.Columns))
	case d.Matrix() == nil: // a byte a pixel
		return float64(d.Rows) * float64(d.Array.Width())
	default:
		return float64(rows.Bytes(d.Matrix()))
	}
}
