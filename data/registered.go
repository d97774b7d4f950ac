package data

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/format/tabular"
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
