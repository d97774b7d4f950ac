package data

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/tabular"
)

// readArchive reads a zip file: a workbook, or NumPy's arrays.
func (r *reader) readArchive(in input) (err error) {
	if in.file, err = in.randomAccess(); err != nil {
		return err
	}
	archive, err := zip.NewReader(in.file, in.file.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	var unpacked float64
	for _, f := range archive.File {
		unpacked += float64(f.UncompressedSize64) // which package zip holds the entry to
	}
	if unpacked > float64(tabular.MaxUnpacked(in.file.Size())) {
		return fmt.Errorf("%d compressed bytes expand to %.0f, which is past the limit; save the data without compression", in.file.Size(), unpacked)
	}
	has := func(matches func(name string) bool) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return matches(f.Name) })
	}
	switch {
	case has(func(name string) bool { return strings.HasPrefix(name, "xl/") }):
		return r.readRegistered(in, "xlsx", tabular.XLSX)
	case has(func(name string) bool { return name == "model.json" }):
		return errors.New("this is a model, where data is expected")
	case has(func(name string) bool { return path.Ext(name) == ".npy" }):
		return r.readNPZ(archive)
	}
	return errors.New("a zip archive that is neither an Excel workbook nor an .npz file; unpack it first")
}

// readRegistered reads a format whose reader is in a package of its own.
func (r *reader) readRegistered(in input, name string, read tabular.Reader) error {
	if read == nil {
		return fmt.Errorf(`to read this format, import _ "github.com/kernwright/kernwright/data/%s"`, name)
	}
	file, err := in.randomAccess()
	if err != nil {
		return err
	}
	s := &sink{reader: r}
	if err := guarded(name, file, r.options.Sheet, read, s); err != nil {
		return err
	}
	if err := s.arrange(); err != nil {
		return err
	}
	return s.flush()
}

// guarded turns a panic of another project's parser, on a damaged file, into an
// error. One that comes from the loop over the batches is the caller's own.
func guarded(name string, file *io.SectionReader, sheet string, read tabular.Reader, s *sink) (err error) {
	defer func() {
		if s.emitting {
			return
		}
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the %s file is damaged: %v", name, cause)
		}
	}()
	return read(file, sheet, tabular.Sink{Columns: s.named, Row: s.row, Note: func(text string) { s.note("%s", text) }})
}

// A sink turns rows of cells into pieces.
type sink struct {
	*reader
	sample   []record // a sheet's first rows, until its layout is known
	w        *pageWriter
	lines    places
	emitting bool
}

func (s *sink) named(names []string) (wanted []bool, err error) {
	err = s.setColumns(names, true)
	for _, c := range s.columns {
		wanted = append(wanted, c.use&ignored == 0)
	}
	return wanted, err
}

func (s *sink) row(line int, cells []tabular.Cell) error {
	if s.columns == nil {
		r := record{line: line}
		for _, cell := range cells {
			r.fields = append(r.fields, clean(cellValue(cell).String()))
		}
		if s.sample = append(s.sample, r); len(s.sample) < sampleRecords {
			return nil
		}
		return s.arrange()
	}
	if len(cells) > len(s.columns) {
		return s.errorOnLine(line, "the row has %d cells, but the table has %d columns", len(cells), len(s.columns))
	}
	if s.w == nil {
		s.w = newPageWriter(s.columns, 16+pageCells/len(s.columns))
	}
	for j := range s.columns {
		var cell tabular.Cell
		if j < len(cells) {
			cell = cells[j]
		}
		if n := (notation{s.options.Decimal, true}); n.point != 0 && cell.Text != "" && !Text(cell.Text).isNumber {
			setText(s.w, j, cell.Text, n) // a number that was typed as text
		} else {
			s.w.setValue(j, cellValue(cell))
		}
	}
	if line > 0 {
		s.lines.add(s.w.rows, line)
	}
	if s.w.rows++; s.w.full() {
		return s.flush()
	}
	return nil
}

// cellValue leaves text as it is written, for a page to interpret.
func cellValue(c tabular.Cell) Value { return Value{c.Number, c.Text, c.IsNumber} }

// arrange finds the table in a sheet's first rows, and takes in those that hold data.
func (s *sink) arrange() error {
	if s.columns != nil || len(s.sample) == 0 {
		return nil
	}
	width := 0
	for _, r := range s.sample {
		width = max(width, len(r.fields))
	}
	for i, r := range s.sample {
		s.sample[i].fields = append(r.fields, make([]string, width-len(r.fields))...)
	}
	_, rows, err := s.reader.arrange(s.sample, plainNotation, false)
	for i := 0; err == nil && i < len(rows); i++ {
		cells := make([]tabular.Cell, rows[i].filled())
		for j := range cells {
			cells[j].Text = rows[i].fields[j]
		}
		err = s.row(rows[i].line, cells)
	}
	return err
}

func (s *sink) flush() error {
	if s.w == nil {
		return nil
	}
	p := piece{rows: s.w.rows, lines: s.lines, page: s.w.page}
	s.w, s.lines, s.emitting = nil, places{}, true
	err := s.emit(p)
	s.emitting = false
	return err
}
