package data

import (
	"errors"
	"fmt"
	"io"
	"slices"

	engine "github.com/kernwright/kernwright/internal/engine/rows"

	"github.com/kernwright/kernwright/internal/format/npy"
)

// readSciPy reads what scipy.sparse.save_npz writes.
func (r *reader) readSciPy(z npz) error {
	var size float64
	for _, f := range z {
		size += float64(f.UncompressedSize64)
	}
	if err := r.checkMemory(4 * size); err != nil {
		return err
	}
	var (
		format string
		failed error
	)
	numbers := func(name string) (values []float64) {
		failed = errors.Join(failed, z.with(name, func(h npy.Header, body io.Reader) error {
			raw, err := h.ReadBody(body)
			for at := 0; err == nil && at < len(raw); at += h.Size {
				if v := element(h, raw[at:at+h.Size]); v.isNumber {
					values = append(values, v.number)
				} else {
					format = v.text
				}
			}
			return err
		}))
		return values
	}
	numbers("format")
	shape, values := numbers("shape"), numbers("data")
	var rows, columns []float64
	switch {
	case format == "csr":
		rows, columns = expandStarts(numbers("indptr"), len(values)), numbers("indices")
	case format == "csc":
		rows, columns = numbers("indices"), expandStarts(numbers("indptr"), len(values))
	case format == "coo":
		rows, columns = numbers("row"), numbers("col")
	case failed == nil:
		return fmt.Errorf("a sparse matrix in %s form; save it with .tocsr()", clip(format))
	}
	if failed != nil {
		return failed
	}
	if len(shape) != 2 || len(rows) != len(values) || len(columns) != len(values) || !(shape[0] >= 0 && shape[1] >= 1 && shape[1] <= maxColumns) {
		return fmt.Errorf("the sparse matrix is damaged: its arrays do not fit together, or the shape %v", shape)
	}
	// Rows take memory even if they are empty.
	if shape[0] > max(size, 1<<22) {
		return fmt.Errorf("the sparse matrix declares %.0f rows, nearly all of them empty, which is past the limit", shape[0])
	}
	b, err := triplets(int(shape[0]), int(shape[1]), rows, columns, values)
	if err != nil {
		return err
	}
	r.kind = sparse
	return r.emit(piece{rows: int(shape[0]), block: b, entries: engine.Entries(b), firstIndex: 1})
}

// expandStarts returns the run that each entry is in, or nil if the starts are not sound.
func expandStarts(starts []float64, entries int) []float64 {
	if len(starts) == 0 || starts[0] != 0 || starts[len(starts)-1] != float64(entries) || !slices.IsSorted(starts) {
		return nil
	}
	runs := make([]float64, 0, entries)
	for i, end := range starts[1:] {
		for len(runs) < int(end) {
			runs = append(runs, float64(i))
		}
	}
	return runs
}

// triplets makes a sparse block of entries in any order. Repeated ones add up, as in SciPy.
func triplets(height, width int, rows, columns, values []float64) (*Matrix, error) {
	next := make([]int, height+1)
	for at, i := range rows {
		if j := columns[at]; !(i >= 0 && i < float64(height) && j >= 0 && j < float64(width)) {
			return nil, fmt.Errorf("the sparse matrix is damaged: (%v, %v) is outside its shape", i, j)
		}
		next[int(i)+1]++
	}
	for i := range height {
		next[i+1] += next[i]
	}
	loose := pairList{start: slices.Clone(next), index: make([]int32, len(values)), values: make([]float64, len(values))}
	for at, i := range rows {
		to := next[int(i)]
		loose.index[to], loose.values[to], next[int(i)] = int32(columns[at]), values[at], to+1
	}
	b := engine.NewBuilder(height, width, len(values), true)
	for i := range height {
		row := loose.row(i)
		sortEntries(row)
		for at := 1; at < len(row.Index); at++ {
			if row.Index[at] == row.Index[at-1] {
				row.Values[at], row.Values[at-1] = row.Values[at]+row.Values[at-1], 0
			}
		}
		b.Add(row)
	}
	return engine.Checked(b.Matrix())
}
