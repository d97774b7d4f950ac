package read

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/format/textfile"
	"github.com/kernwright/kernwright/internal/format/unpack"
)

// readAnyFormat hands a file to the reader of its format.
//
// A new format gets a case here, or in readZip. If it is a table with types, its
// parser is a [tabular.Reader], and readTyped does the rest. If it is an array, it
// emits parts, as readCIFAR does.
func (r *reader) readAnyFormat(source io.Reader) error {
	in, err := openInput(source)
	if err != nil {
		return err
	}
	switch {
	case in.startsWith("PK\x03\x04"):
		return r.readZip(in)
	case r.options.Sheet != "" || r.options.Array != "":
		return diag.Errorf("%v is for Excel workbooks and %v for .npz files, and this is neither",
			diag.Sheet, diag.Array)
	case isParquet(in):
		return r.readTyped(in, "parquet", tabular.Parquet)
	case in.startsWith("\x93NUMPY"):
		return r.readNPY(in)
	case isIDX(in.head):
		return r.readIDX(in)
	case in.startsWith("\xd0\xcf\x11\xe0"):
		return diag.Errorf("a workbook in Excel's old .xls format, or encrypted").
			Advise("save it as .xlsx, without a password")
	// CIFAR-10 has no signature, so it is tried last, and only on what is not text.
	case textfile.Validate(in.head, 1) != nil && isCIFAR(in.head):
		return r.readCIFAR(in)
	}
	return r.readText(in)
}

// isParquet tells Parquet from a table whose first column is named PAR1.
func isParquet(in input) bool {
	return in.startsWith("PAR1\x15") || in.startsWith("PAR1") && bytes.IndexByte(in.head, 0) >= 0
}

// readZip reads a workbook, or NumPy's arrays.
func (r *reader) readZip(in input) error {
	file, err := in.randomAccess()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	if size := unpackedSize(archive); size > float64(unpack.Limit(file.Size())) {
		return diag.Errorf("%d compressed bytes expand to %.0f, which is past the limit", file.Size(), size).
			Advise("save the data without compression")
	}
	has := func(matches func(name string) bool) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return matches(f.Name) })
	}
	switch {
	case has(func(name string) bool { return strings.HasPrefix(name, "xl/") }):
		return r.readTyped(input{file: file}, "xlsx", tabular.XLSX)
	case has(func(name string) bool { return name == "model.json" }):
		return diag.Errorf("this is a model, where data is expected")
	case has(func(name string) bool { return path.Ext(name) == ".npy" }):
		return r.readNPZ(archive, file.Size())
	}
	return diag.Errorf("a zip archive that is neither an Excel workbook nor an .npz file").Advise("unpack it first")
}

// unpackedSize adds up the declared sizes, to which package zip holds the entries.
func unpackedSize(archive *zip.Reader) float64 {
	var size float64
	for _, f := range archive.File {
		size += float64(f.UncompressedSize64)
	}
	return size
}
