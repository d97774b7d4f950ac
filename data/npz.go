package data

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/npy"
)

// An npz is the arrays of a zip archive, by name.
type npz map[string]*zip.File

// with calls use with an array's header and body.
func (z npz) with(name string, use func(h npy.Header, body io.Reader) error) error {
	if z[name] == nil {
		return fmt.Errorf("no array is named %q; the arrays are %s", name, list(slices.Sorted(maps.Keys(z))))
	}
	f, err := z[name].Open()
	if err != nil {
		return err
	}
	defer f.Close()
	h, err := npy.ReadHeader(f)
	if err == nil && uint64(h.Bytes()) > z[name].UncompressedSize64 {
		err = fmt.Errorf("shape %v is more than the data", h.Shape)
	}
	if err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return use(h, f)
}

// shaped lists the arrays whose shapes fit.
func (z npz) shaped(fits func(npy.Header) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(z)), func(name string) bool {
		fitting := false
		err := z.with(name, func(h npy.Header, _ io.Reader) error { fitting = len(h.Shape) > 0 && fits(h); return nil })
		return err != nil || !fitting // one that cannot be read is an error only if it is asked for
	})
}

func (r *reader) readNPZ(archive *zip.Reader) error {
	z := npz{}
	for _, f := range archive.File {
		z[strings.TrimSuffix(f.Name, ".npy")] = f
	}
	if z["format"] != nil && z["shape"] != nil && z["data"] != nil {
		return r.readSciPy(z)
	}
	features, err := z.features(r.options.Array)
	if err != nil {
		return err
	}
	return z.with(features, func(h npy.Header, body io.Reader) error {
		if len(h.Shape) > 0 && !r.targetGiven {
			if err := r.takeTarget(z, features, h.Shape[0]); err != nil {
				return err
			}
		}
		return r.readArray(body, nil, h, len(h.Shape) <= 2)
	})
}

// features returns the name of the array that holds the features.
func (z npz) features(asked string) (string, error) {
	candidates := z.shaped(func(h npy.Header) bool { return h.Columns() > 1 })
	if len(candidates) == 0 {
		candidates = z.shaped(func(h npy.Header) bool { return len(h.Shape) > 1 })
	}
	switch {
	case asked != "":
		return asked, nil
	case len(candidates) == 1:
		return candidates[0], nil
	case len(z) == 1:
		return slices.Collect(maps.Keys(z))[0], nil
	}
	return "", fmt.Errorf("cannot tell which of %s holds the features; name it with --array", list(slices.Sorted(maps.Keys(z))))
}

// takeTarget finds the array that holds the target, if one does.
func (r *reader) takeTarget(z npz, features string, rows int) error {
	name := r.options.Target
	if name == "" {
		candidates := z.shaped(func(h npy.Header) bool { return h.Shape[0] == rows && h.Columns() == 1 })
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == features })
		// As x_train goes with y_train.
		partner := slices.IndexFunc(candidates, func(name string) bool { return strings.EqualFold(name, "y"+features[min(1, len(features)):]) })
		switch {
		case len(candidates) == 0:
			return nil
		case len(candidates) > 1 && partner < 0:
			return fmt.Errorf("cannot tell which of %s holds the target; name it with --target", list(candidates))
		}
		name = candidates[max(partner, 0)]
		r.note("array %q holds the features, and %q the target", features, name)
	} else if isDigits(name) {
		return nil // a column of the features
	}
	r.options.Target = ""
	return z.with(name, func(h npy.Header, body io.Reader) error {
		target, err := whole(r.source+": array "+name, ReadOptions{}, func(t *reader) error { return t.readArray(body, nil, h, true) })
		if err != nil {
			return err
		}
		return r.setLabels(target)
	})
}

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
	if err := r.checkMemory(64 * shape[0]); err != nil {
		return err
	}
	b, err := triplets(int(shape[0]), int(shape[1]), rows, columns, values)
	if err != nil {
		return err
	}
	r.kind = sparse
	return r.emit(piece{rows: b.rows, block: b, entries: len(b.values), firstIndex: 1})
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
func triplets(height, width int, rows, columns, values []float64) (block, error) {
	next := make([]int, height+1)
	for at, i := range rows {
		if j := columns[at]; !(i >= 0 && i < float64(height) && j >= 0 && j < float64(width)) {
			return block{}, fmt.Errorf("the sparse matrix is damaged: (%v, %v) is outside its shape", i, j)
		}
		next[int(i)+1]++
	}
	for i := range height {
		next[i+1] += next[i]
	}
	loose := block{start: slices.Clone(next), index: make([]int32, len(values)), values: make([]float64, len(values))}
	for at, i := range rows {
		to := next[int(i)]
		loose.index[to], loose.values[to], next[int(i)] = int32(columns[at]), values[at], to+1
	}
	b := newBlock(height, width, len(values), true)
	for i := range height {
		row := loose.row(i)
		row.sort()
		for at := 1; at < len(row.Index); at++ {
			if row.Index[at] == row.Index[at-1] {
				row.Values[at], row.Values[at-1] = row.Values[at]+row.Values[at-1], 0
			}
		}
		b.add(row, 0)
	}
	_, err := b.checked()
	return b, err
}
