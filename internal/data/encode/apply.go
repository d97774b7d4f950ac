package encode

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/machine"
)

// Apply encodes the rows of d. The notes report what a user should know.
func (e *Encoding) Apply(d *dataset.Dataset) (*rows.Matrix, diag.Notes, error) {
	switch {
	case d.Empty():
		return nil, nil, dataset.ErrNoRows
	case d.Array == nil:
		return e.applyToTable(d)
	case e.rules.Array == nil:
		x, err := e.applyColumnRulesToArray(d)
		return x, nil, err
	default:
		return e.rules.Array.apply(d)
	}
}

// encodeRows collects the features of each row of d, which have at most the given entries in all.
func encodeRows(d *dataset.Dataset, columns, entries int, encode func(dst *rows.Row, i int) error,
) (*rows.Matrix, error) {
	sparse := rows.WorthSparse(d.Rows, columns, entries)
	bytes := numberBytes * float64(d.Rows) * float64(columns)
	if sparse {
		bytes = entryBytes * float64(entries)
	}
	if err := checkRoom(d, bytes); err != nil {
		return nil, err
	}
	builder := rows.NewBuilder(d.Rows, columns, entries, sparse)
	var row rows.Row
	for i := range d.Rows {
		rows.Clear(&row)
		if err := encode(&row, i); err != nil {
			return nil, diag.Locate(err, d.Place(i))
		}
		builder.Add(row)
	}
	return builder.Matrix(), nil
}

// The sizes of a number, and of a sparse entry with its index.
const numberBytes, entryBytes = 8, 12

// checkRoom refuses features of so many bytes if they do not fit in memory beside d.
func checkRoom(d *dataset.Dataset, bytes float64) error {
	switch {
	case d.Array == nil:
		bytes += numberBytes * float64(d.Rows) * float64(len(d.Columns))
	case d.Matrix() == nil: // a byte a pixel
		bytes += float64(d.Rows) * float64(d.Array.Width())
	default:
		bytes += float64(rows.Bytes(d.Matrix()))
	}
	return diag.Locate(machine.CheckRoom(bytes, d.Rows), d.FilePlace())
}
