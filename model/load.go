package model

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/internal/format/npy"
)

// LoadFile reads the model file at path, in any format that [Load] knows.
func LoadFile(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	file := io.NewSectionReader(f, 0, info.Size())
	if !info.Mode().IsRegular() { // such as a pipe, which can be read only once
		whole, err := io.ReadAll(f)
		if err != nil {
			return nil, err
		}
		file = sectionOf(whole)
	}
	m, err := load(file)
	if err != nil {
		return nil, diag.Locate(err, diag.Place{File: path})
	}
	m.parts.Umask = atomicfile.UmaskOf(info)
	return m, nil
}

// LoadFS reads a model file from a file system, such as an embed.FS.
func LoadFS(fsys fs.FS, name string) (*Model, error) {
	file, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	m, err := Load(file)
	return m, diag.Locate(err, diag.Place{File: name})
}

const zipMagic = "PK\x03\x04"

// Load reads the bytes of a model file, and does not keep them. It tells by
// their content whether they are a .kw file, a model of LIBSVM, or an .npz file
// with the arrays of an SVM or a network.
func Load(file []byte) (*Model, error) { return load(sectionOf(file)) }

func sectionOf(file []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}

// load reads a file a part at a time, so that only the model takes memory.
func load(file *io.SectionReader) (*Model, error) {
	const headBytes = 512 // more than it takes to tell the formats apart
	if _, err := simd.Current(); err != nil {
		return nil, err // not the file's fault
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, headBytes))
	switch {
	case err != nil:
		return nil, err
	case libsvmfile.IsModel(head):
		m, err := loadLIBSVM(file)
		return m, damaged(err)
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return loadZip(file)
	default:
		return nil, diag.Errorf("not a Kernwright model, a LIBSVM model or an .npz file").
			Advise("python -m kernwright.to_npz converts a pickle of scikit-learn")
	}
}

func loadZip(file *io.SectionReader) (*Model, error) {
	size := file.Size()
	z, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	// Another program may have compressed the entries, but not beyond reason.
	const allowance, bestCompression = 1 << 20, 100
	limit := allowance + bestCompression*size
	arrays := npy.NewArchive(z, size, limit)
	if !isNPZ(z) {
		return loadKW(z, arrays, limit)
	}
	m, err := loadNPZ(arrays)
	if err != nil {
		return nil, diag.Errorf("the arrays do not make a model: %w", err).
			Advise("see docs/interchange.md").
			Advise("write them with python -m kernwright.to_npz")
	}
	return m, nil
}

// importMethod is the [Training.Method] of a model from another program.
const importMethod = "import"

// damaged blames an error, if there is one, on the file. It keeps the error's line.
func damaged(err error) error {
	if err == nil {
		return nil
	}
	var place diag.Place
	if e, ok := errors.AsType[*diag.Error](err); ok && e.Place.Line > 0 {
		place = e.Place
		err = e.At(diag.Place{})
	}
	return diag.Errorf("the model is damaged or cut short: %w", err).At(place).
		Advise("copy it again").
		Advise("train it again")
}
