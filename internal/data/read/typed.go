package read

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/sniff"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// Values makes a table of so many rows in memory. It does not keep a row's slice.
func Values(names []string, count int, rows iter.Seq[[]cell.Value], options Options) (*dataset.Dataset, error) {
	r := newReader("table", options)
	return r.all(func() error {
		if err := r.setColumns(named(names), true); err != nil {
			return err
		}
		w := table.NewWriter(r.shared.Columns, count)
		for row := range rows {
			if len(row) != len(names) {
				return diag.Errorf("%d cells for %d columns", len(row), len(names)).At(diag.Place{Row: w.Rows() + 1})
			}
			for j, v := range row {
				w.SetValue(j, v)
			}
			w.EndRow()
		}
		var p part
		p.setCells(w)
		return r.emit(p)
	})
}

// readTyped reads a table whose parser is in the named subpackage of data.
func (r *reader) readTyped(in input, name string, parse tabular.Reader) error {
	if parse == nil {
		return fmt.Errorf(`to read this format, import _ "github.com/kernwright/kernwright/data/%s"`, name)
	}
	file, err := in.randomAccess()
	if err != nil {
		return err
	}
	c := &consumer{reader: r, needed: map[string]bool{}}
	for _, column := range r.options.Needed {
		c.needed[cell.LooseKey(column)] = true
	}
	if err := c.consume(file, name, parse); err != nil {
		return err
	}
	if err := c.endSample(); err != nil {
		return err
	}
	return c.emit()
}

// A consumer turns the rows of a [tabular.Reader] into parts.
type consumer struct {
	reader *reader
	needed map[string]bool // the loose keys of the options' needed columns

	// A sheet does not name its columns, so its first rows are held back to find them.
	sample []sniff.Record
	held   [][]tabular.Cell // the sample's cells
	margin int              // empty columns to the left of a sheet's table
	epoch  float64

	writer     *table.Writer // of next's cells; nil between parts
	next       part
	lastLine   int
	emptyCells int64 // in the rows that a sheet has left out
	emitting   bool
}

// consume turns a panic of another project's parser, on a damaged file, into an
// error. One that comes from the loop over the batches is the caller's own.
func (c *consumer) consume(file *io.SectionReader, name string, parse tabular.Reader) (err error) {
	defer func() {
		if c.emitting {
			return
		}
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s file is damaged: %v", name, cause)
		}
	}()
	return parse(file, c.reader.options.Sheet, c)
}

// Epoch implements [tabular.Consumer].
func (c *consumer) Epoch(serial float64) { c.epoch = serial }

// Note implements [tabular.Consumer].
func (c *consumer) Note(note diag.Note) { c.reader.note(note) }

// Columns implements [tabular.Consumer].
func (c *consumer) Columns(declared []tabular.Column) (wanted []bool, err error) {
	if err := c.reader.setColumns(declared, true); err != nil {
		return nil, err
	}
	rest := c.reader.shared.Columns
	for _, column := range declared {
		width := max(1, column.Length)
		wanted = append(wanted, slices.ContainsFunc(rest[:width], c.isUsed))
		rest = rest[width:]
	}
	return wanted, nil
}

// isUsed reports whether it is an error if a column cannot be read.
func (c *consumer) isUsed(column *table.Column) bool {
	d := &c.reader.shared
	isChosen := column == d.Target && d.TargetGiven || column == d.Weight || column.Is(table.Kept)
	isSpare := len(c.needed) > 0 && d.HasHeader && !isChosen && !c.needed[cell.LooseKey(column.Name)]
	return !column.Is(table.Ignored) && !isSpare
}

// Row implements [tabular.Consumer].
func (c *consumer) Row(line int, cells []tabular.Cell) error {
	if c.reader.shared.Columns == nil {
		return c.addToSample(line, cells)
	}
	margin := min(c.margin, len(cells))
	if slices.ContainsFunc(cells[:margin], func(left tabular.Cell) bool { return left != tabular.Cell{} }) {
		return diag.Errorf("the row has a cell to the left of the table").At(diag.Place{Line: line})
	}
	return c.addRow(line, cells[margin:])
}

func (c *consumer) addRow(line int, cells []tabular.Cell) error {
	columns := c.reader.shared.Columns
	if len(cells) > len(columns) {
		return diag.Errorf("the row has %d cells, but the table has %d columns", len(cells), len(columns)).
			At(diag.Place{Line: line})
	}
	if line > 0 {
		if err := c.addEmptyRows(line); err != nil {
			return err
		}
	}
	return c.writeRow(line, cells)
}

// addEmptyRows accounts for the lines that a sheet leaves out between the last row and this one.
func (c *consumer) addEmptyRows(line int) error {
	previous := cmp.Or(c.lastLine, c.reader.shared.HeaderLine, line)
	c.lastLine = line
	// Empty rows take no room in the file, but they do in memory.
	const mostEmptyCells = 1 << 24
	c.emptyCells += int64(max(0, line-previous-1)) * int64(len(c.reader.shared.Columns))
	if c.emptyCells > mostEmptyCells {
		return diag.Errorf("the row lies far below the rest of the table").At(diag.Place{Line: line}).
			Advise("delete it, or the empty rows above it")
	}
	for empty := previous + 1; empty < line; empty++ {
		if !c.reader.keepsEmptyRows() {
			c.next.skip(empty)
		} else if err := c.writeRow(empty, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *consumer) writeRow(line int, cells []tabular.Cell) error {
	columns := c.reader.shared.Columns
	if c.writer == nil {
		const fewestRows = 16
		c.writer = table.NewWriter(columns, fewestRows+table.BlockCells/len(columns))
	}
	for j, column := range columns {
		switch {
		case j >= len(cells):
			c.writer.SetValue(j, cell.Value{})
		case isPlainNumber(cells[j]):
			c.writer.SetNumber(j, cells[j].Number)
		case cells[j].Fault() == nil || !c.isUsed(column) || slices.Contains(c.reader.options.Missing, cells[j].Text):
			c.setOther(j, cells[j])
		default:
			return cells[j].Fault().At(diag.Place{Line: line, Column: column.Title()}).
				Advise("pass %v", diag.Ignore.To(column.Title()))
		}
	}
	if line > 0 {
		c.next.lines.Add(c.writer.Rows(), line)
	}
	c.writer.EndRow()
	if c.writer.Full() {
		return c.emit()
	}
	return nil
}

func (c *consumer) setOther(j int, typed tabular.Cell) {
	point := c.reader.options.Decimal
	if point != 0 && !typed.IsNumber() && !cell.Parse(typed.Text).IsNumber() {
		// It may be a number that was entered as text.
		table.SetField(c.writer, j, typed.Text, cell.Notation{Point: point, Grouped: true})
		return
	}
	c.writer.SetValue(j, valueOf(typed))
}

// isPlainNumber is true of the usual cell, which needs no more thought.
func isPlainNumber(typed tabular.Cell) bool { return typed.IsNumber() && decimal.IsExact(typed.Number) }

func valueOf(typed tabular.Cell) cell.Value {
	if typed.IsNumber() {
		return cell.Numeral(typed.Number, typed.Text)
	}
	return cell.Text(typed.Text)
}

// emit hands on the rows so far.
func (c *consumer) emit() error {
	if c.writer == nil {
		return nil
	}
	p := c.next
	p.setCells(c.writer)
	c.next = part{}
	c.writer = nil

	c.emitting = true
	err := c.reader.emit(p)
	c.emitting = false
	return err
}
