package read

import (
	"cmp"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A part is a run of rows, as a format reads them.
type part struct {
	rows  int
	lines dataset.Places // if the format has lines

	// skipped counts lines that could have been rows but hold no data.
	skipped      int
	firstSkipped int

	// emptyAtEnd counts the last rows that hold no data.
	emptyAtEnd int

	// cells has a table's cells, or the labels of a format that has its own.
	cells table.Block

	// An array's rows are in pixels or in matrix.
	pixels     []byte
	matrix     *rows.Matrix
	entries    int // that a sparse format lists
	firstIndex int // that the format gives to the matrix's column 0
}

func (p *part) setCells(w *table.Writer) {
	p.rows = w.Rows()
	p.cells = w.Block()
}

func (p *part) skip(line int) {
	p.skipped++
	p.firstSkipped = cmp.Or(p.firstSkipped, line)
}

func (p *part) bytes() int64 {
	size := p.cells.Bytes() + int64(len(p.pixels))
	if p.matrix != nil {
		size += rows.Bytes(p.matrix)
	}
	return size
}

// keepsEmptyRows reports whether a row of empty cells is a row, so that predictions
// stay in step with the file. Learning leaves it out, as it has no target. Where
// there is no such target to go by, or it would need a weight, it is skipped.
func (r *reader) keepsEmptyRows() bool {
	return r.shared.Target != nil && r.shared.Weight == nil && !r.isLabelFile && r.options.Labels == ""
}

// dropEmptyEnd drops the empty rows that spreadsheets leave below a table.
func (r *reader) dropEmptyEnd() {
	for len(r.parts) > 0 {
		p := &r.parts[len(r.parts)-1]
		p.rows -= p.emptyAtEnd
		p.cells.DropLast(p.emptyAtEnd)
		if p.rows > 0 {
			return
		}
		r.parts = r.parts[:len(r.parts)-1]
	}
}

// joinParts makes a dataset of the reader's parts.
func (r *reader) joinParts() (*dataset.Dataset, error) {
	store := &table.Store{Missing: cell.MissingValues(r.options.Missing)}
	d := r.shared.WithStores(func(*table.Store) *table.Store { return store })
	d.Places.Add(0, r.rowsDone+1)
	skipped, firstSkipped := 0, 0
	for _, p := range r.parts {
		store.Add(p.cells)
		d.Places.AddLines(d.Rows, p.lines)
		d.Rows += p.rows
		skipped += p.skipped
		firstSkipped = cmp.Or(firstSkipped, p.firstSkipped)
	}
	store.ResolveMarks(d.Columns, r.options.NotMissing)
	// A file that could have grouped its digits, but did not, says nothing of later files.
	d.Dialect.Grouped = d.Dialect.Grouped && store.HasGroupedNumbers(d.Dialect.Notation())
	// Lines that are skipped at the end leave the rows in step with the lines.
	if skipped > 0 && firstSkipped < d.Places.Number(d.Rows-1) {
		d.Notes.Add(diag.Warnf("skipped %d lines that are empty or comments, the first of which is line %d",
			skipped, firstSkipped).At(d.FilePlace()))
	}
	switch {
	case d.Columns != nil:
		return d, nil
	case d.Kind == dataset.Pixels:
		d.Array = joinPixels(r.parts)
		return d, nil
	default:
		return d, joinMatrices(d, r.parts)
	}
}

func joinPixels(parts []part) *dataset.Images {
	blocks := make([][]byte, len(parts))
	for i, p := range parts {
		blocks[i] = p.pixels
	}
	return dataset.NewImages(len(parts[0].pixels)/parts[0].rows, blocks...)
}

// joinMatrices gives d its matrix. Each part has its own guess at the width, the
// first index and the storage; those that guessed wrong are copied.
func joinMatrices(d *dataset.Dataset, parts []part) error {
	endIndex, entries := 0, 0
	for _, p := range parts {
		_, width := p.matrix.Dims()
		d.FirstIndex = min(d.FirstIndex, p.firstIndex)
		endIndex = max(endIndex, p.firstIndex+width)
		entries += p.entries
	}
	width := endIndex - d.FirstIndex
	if width > dataset.MaxColumns {
		return d.Errorf("indices from 0 to %d make more than %d columns", endIndex-1, dataset.MaxColumns)
	}
	sparse := d.Kind != dataset.Dense && rows.WorthSparse(d.Rows, width, entries)
	matrices := make([]*rows.Matrix, len(parts))
	for i := range parts {
		p := &parts[i]
		matrices[i] = rows.Reshape(p.matrix, width, p.firstIndex-d.FirstIndex, sparse)
		p.matrix = nil // so that it is freed before the next is copied
	}
	d.Array = dataset.Numbers{Matrix: rows.Stack(width, sparse, matrices...)}
	return nil
}
