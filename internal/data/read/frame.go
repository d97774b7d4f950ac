package read

import (
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// Frame makes a dataset of a table in memory, whose cells are believed as a typed file's are.
func Frame(f tabular.Frame, options Options) (*dataset.Dataset, error) {
	r := newReader(f.Name, options)
	return r.all(func() error {
		if err := r.setColumns(f.Columns, f.HasHeader); err != nil {
			return err
		}
		w := table.NewWriter(r.shared.Columns, f.Rows)
		var row []tabular.Cell
		for i := range f.Rows {
			row = f.AppendRow(row[:0], i)
			for j, typed := range row {
				if isPlainNumber(typed) {
					w.SetNumber(j, typed.Number)
				} else {
					w.SetValue(j, valueOf(typed))
				}
			}
			w.EndRow()
		}
		var p part
		p.setCells(w)
		return r.emit(p)
	})
}
