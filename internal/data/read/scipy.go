package read

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/machine"
	"github.com/kernwright/kernwright/internal/quote"
	"github.com/kernwright/kernwright/internal/seq"
)

const (
	// scipyCopies is about how many times its unpacked size a matrix takes while it is read.
	scipyCopies = 4
	// scipyFreeRows is how many rows any file may declare. Empty rows take memory too.
	scipyFreeRows = 1 << 22
)

// readSciPy reads what scipy.sparse.save_npz writes, which unpacks to so many bytes.
func (r *reader) readSciPy(archive *npy.Archive, size float64) error {
	if err := machine.CheckRoom(scipyCopies*size, 0); err != nil {
		return err
	}
	form, err := archive.Strings("format")
	if err != nil {
		return damagedMatrix(err)
	}
	shape, _, err := archive.Numbers("shape")
	if err != nil {
		return damagedMatrix(err)
	}
	sound := len(form) == 1 && len(shape) == 2 && shape[0] >= 0 && shape[1] >= 1 && shape[1] <= dataset.MaxColumns
	if !sound {
		return damagedMatrix(fmt.Errorf("its form is %q, and its shape %v", form, shape))
	}
	if shape[0] > min(max(size, scipyFreeRows), dataset.MaxColumns) {
		return fmt.Errorf("the sparse matrix declares %.0f rows, nearly all of them empty, which is past the limit",
			shape[0])
	}
	entries, err := readTriplets(archive, form[0])
	if err != nil {
		return err
	}
	height := int(shape[0])
	matrix, err := entries.matrix(height, int(shape[1]))
	if err != nil {
		return err
	}
	r.shared.Kind = dataset.Sparse
	return r.emit(part{rows: height, matrix: matrix, entries: rows.Entries(matrix), firstIndex: 1})
}

func damagedMatrix(cause error) error { return fmt.Errorf("the sparse matrix is damaged: %w", cause) }

// triplets are a sparse matrix's entries, in any order.
type triplets struct {
	row, column []int32
	values      []float64
}

func readTriplets(archive *npy.Archive, form string) (triplets, error) {
	switch form {
	case "csr", "csc":
		csr, err := archive.CSR("")
		if err != nil {
			return triplets{}, damagedMatrix(err)
		}
		t := triplets{row: rowOfEachEntry(csr), column: csr.Index, values: csr.Values}
		if form == "csc" {
			t.row, t.column = t.column, t.row
		}
		return t, nil
	case "coo":
		row, rowErr := archive.Indices("row")
		column, columnErr := archive.Indices("col")
		values, _, valuesErr := archive.Numbers("data")
		if err := errors.Join(rowErr, columnErr, valuesErr); err != nil {
			return triplets{}, damagedMatrix(err)
		}
		if len(row) != len(values) || len(column) != len(values) {
			return triplets{}, damagedMatrix(errors.New("its arrays do not fit together"))
		}
		return triplets{row: row, column: column, values: values}, nil
	}
	return triplets{}, diag.Errorf("a sparse matrix in %s form", quote.Text(form)).Advise("save it with .tocsr()")
}

func rowOfEachEntry(csr npy.CSR) []int32 {
	row := make([]int32, 0, len(csr.Values))
	for i, end := range csr.Start[1:] {
		for len(row) < end {
			row = append(row, int32(i))
		}
	}
	return row
}

// matrix sorts the entries into rows. Repeated ones add up, as in SciPy.
func (t triplets) matrix(height, width int) (*rows.Matrix, error) {
	start := make([]int, height+1)
	for at, i := range t.row {
		if j := t.column[at]; int(i) >= height || int(j) >= width {
			return nil, damagedMatrix(fmt.Errorf("(%d, %d) is outside its shape", i, j))
		}
		start[i+1]++
	}
	for i := range height {
		start[i+1] += start[i]
	}
	next := slices.Clone(start)
	index := make([]int32, len(t.values))
	values := make([]float64, len(t.values))
	for at, i := range t.row {
		index[next[i]] = t.column[at]
		values[next[i]] = t.values[at]
		next[i]++
	}

	builder := rows.NewBuilder(height, width, len(values), true)
	for i := range height {
		row := rows.Row{Index: index[start[i]:start[i+1]], Values: values[start[i]:start[i+1]]}
		seq.SortByIndex(row.Index, row.Values)
		for at := 1; at < len(row.Index); at++ {
			if row.Index[at] == row.Index[at-1] {
				row.Values[at] += row.Values[at-1]
				row.Values[at-1] = 0 // which the builder drops
			}
		}
		builder.Add(row)
	}
	return rows.Checked(builder.Matrix())
}
