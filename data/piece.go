package data

import (
	"cmp"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
)

// A piece is a run of rows, as a format reads them.
type piece struct {
	rows  int
	lines places // if the format has lines

	// skipped counts lines that could have been rows but hold no data.
	skipped, firstSkipped int

	// page has a table's cells, or the labels of a format that has its own.
	page page

	// An array's rows are in block, or in images.
	block               *Matrix
	entries, firstIndex int
	images              []byte
}

func (p *piece) skip(line int) {
	if p.skipped++; p.skipped == 1 {
		p.firstSkipped = line
	}
}

func (p piece) bytes() int64 {
	size := int64(8*len(p.page.cells) + 64*len(p.page.texts) + len(p.images))
	if p.block != nil {
		size += rows.Bytes(p.block)
	}
	return size
}

// assemble makes a dataset of the reader's pieces.
func (r *reader) assemble() (*Dataset, error) {
	cells := &book{missing: r.options.missing()}
	d := r.rebound(func(*book) *book { return cells })
	d.places.add(0, r.done+1)
	skipped, firstSkipped := 0, 0
	for _, p := range r.pieces {
		cells.add(p.page)
		skipped, firstSkipped = skipped+p.skipped, cmp.Or(firstSkipped, p.firstSkipped)
		for _, run := range p.lines.runs {
			d.places.lines = true
			d.places.add(d.rows+run.row, run.number)
		}
		d.rows += p.rows
	}
	// Empty lines at the end leave the rows in step with the lines.
	if skipped > 0 && firstSkipped < d.places.number(d.rows-1) {
		d.warn("skipped %d lines that are empty or comments, the first of which is line %d", skipped, firstSkipped)
	}
	switch {
	case d.columns != nil:
	case d.kind == pixels:
		m := &images{columns: len(r.pieces[0].images) / r.pieces[0].rows}
		for _, p := range r.pieces {
			m.add(p.images)
		}
		d.array = m
	default:
		return d, r.joinBlocks(d)
	}
	return d, nil
}

// joinBlocks gives d its matrix. Each block has its own guess at the width, the
// first index and the storage; those that guessed wrong are copied.
func (r *reader) joinBlocks(d *Dataset) error {
	end, entries := 0, 0
	for _, p := range r.pieces {
		_, width := p.block.Dims()
		d.firstIndex, end, entries = min(d.firstIndex, p.firstIndex), max(end, p.firstIndex+width), entries+p.entries
	}
	columns := end - d.firstIndex
	if columns > maxColumns {
		return d.errorf("indices from 0 to %d make more than %d columns", end-1, maxColumns)
	}
	sparse := d.kind != dense && rows.WorthSparse(d.rows, columns, entries)
	parts := make([]*Matrix, len(r.pieces))
	for i := range r.pieces {
		p := &r.pieces[i]
		p.block = rows.Reshape(p.block, columns, p.firstIndex-d.firstIndex, sparse)
		parts[i] = p.block
	}
	d.array = numberArray{rows.Stack(columns, sparse, parts...)}
	return nil
}

// images is an array of unsigned bytes.
type images struct {
	columns int
	blocks  [][]byte
	ends    seq.Ends
}

func (m *images) add(block []byte) {
	m.blocks = append(m.blocks, block)
	m.ends.Add(len(block) / m.columns)
}

func (m *images) row(i int) []byte {
	b, i := m.ends.Find(i)
	return m.blocks[b][i*m.columns:][:m.columns]
}

func (m *images) Dims() (rows, columns int) { return m.ends.Total(), m.columns }

func (m *images) view(i int, buffer *[]float64) Row {
	if len(*buffer) != m.columns {
		*buffer = make([]float64, m.columns)
	}
	values := *buffer
	for j, b := range m.row(i) {
		values[j] = float64(b)
	}
	return Row{Values: values}
}

func (m *images) pick(rows []int) array {
	block := make([]byte, 0, len(rows)*m.columns)
	for _, i := range rows {
		block = append(block, m.row(i)...)
	}
	picked := &images{columns: m.columns}
	picked.add(block)
	return picked
}
