package model

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/format/npy"
)

// LoadFile reads the model file at path, in any format that [Load] knows.
func LoadFile(path string) (*Model, error) { return loadNamed(path, os.ReadFile) }

// LoadFS reads a model file from a file system, such as an embed.FS.
func LoadFS(fsys fs.FS, name string) (*Model, error) {
	return loadNamed(name, func(name string) ([]byte, error) { return fs.ReadFile(fsys, name) })
}

func loadNamed(name string, read func(string) ([]byte, error)) (*Model, error) {
	file, err := read(name)
	if err != nil {
		return nil, err
	}
	m, err := Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// Load reads the bytes of a model file, and does not keep them. It tells by
// their content whether they are a .kw file, a model of LIBSVM, or an .npz file
// with the arrays of an SVM or a network.
func Load(file []byte) (*Model, error) {
	if _, err := simd.Current(); err != nil {
		return nil, err // not the file's fault
	}
	if isLIBSVM(file) {
		m, err := loadLIBSVM(file)
		return m, damaged(err)
	}
	if !bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return nil, errors.New("not a Kernwright model, a LIBSVM model or an .npz file; scripts/to_npz.py converts a pickle of scikit-learn")
	}
	z, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, damaged(err)
	}
	a := &archiveReader{zip: z, size: int64(len(file))}
	if !isNPZ(z) {
		m, err := load(a)
		return m, damaged(err)
	}
	m, err := loadNPZ(npzReader{a})
	if err != nil {
		return nil, fmt.Errorf("the arrays do not make a model: %w; see docs/interchange.md, or write them with scripts/to_npz.py", err)
	}
	return m, nil
}

// imported is the [Training.Method] of a model from another program.
const imported = "import"

var errNewer = errors.New("upgrade Kernwright to read it")

func damaged(err error) error {
	if err == nil || errors.Is(err, errNewer) {
		return err
	}
	return fmt.Errorf("the model is damaged or cut short: %w; copy it again, or train it again", err)
}

func load(a *archiveReader) (*Model, error) {
	m, err := a.manifest()
	if err != nil {
		return nil, err
	}

	e := &m.Expansion
	if m.SparseAtoms {
		e.Atoms = a.sparse("atoms", m.Encoding.Features())
	} else {
		e.Atoms = a.dense("atoms", m.Encoding.Features())
	}
	if a.err != nil {
		return nil, a.err
	}
	atoms, _ := e.Atoms.Dims()
	weights := a.sparse("weights", atoms)
	biases, _ := readArray[float64](a, "bias", 1)
	rows, _ := readArray[int64](a, "atom_rows", 1)
	if e.Feature.IsNeuron() {
		e.Offsets, _ = readArray[float64](a, "offsets", 1)
	}
	var sines []float64
	if e.Feature == Fourier {
		sines, _ = readArray[float64](a, "sines_data", 1)
	}
	if a.err != nil {
		return nil, a.err
	}
	if outputs, _ := weights.Dims(); outputs != len(biases) {
		return nil, fmt.Errorf("%d biases for %d outputs", len(biases), outputs)
	}
	for o, bias := range biases {
		row := weights.Row(o)
		own := min(len(row.Values), len(sines)) // too few fail the model's check
		e.Outputs, sines = append(e.Outputs, Output{bias, row.Index, row.Values, sines[:own]}), sines[own:]
	}
	m.Training.AtomRows = convert[int](rows)
	return New(m.Parts)
}

// An archiveReader does nothing after its first error.
type archiveReader struct {
	zip  *zip.Reader
	size int64
	err  error
}

func (a *archiveReader) read(name string, use func(io.Reader) error) {
	if a.err != nil {
		return
	}
	f, err := a.zip.Open(name)
	if err != nil {
		a.err = err
		return
	}
	defer f.Close()
	// Another program may have compressed the entries, but not beyond reason.
	a.blame(name, use(io.LimitReader(f, 1<<20+100*a.size)))
}

func (a *archiveReader) blame(name string, err error) {
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (a *archiveReader) manifest() (m manifest, err error) {
	var text []byte
	a.read(manifestName, func(r io.Reader) (err error) {
		if text, err = io.ReadAll(r); err != nil {
			return err
		}
		return json.Unmarshal(text, &m.version)
	})
	switch {
	case a.err != nil:
		return m, a.err
	case m.Format != formatName || m.Version < 1:
		return m, fmt.Errorf("%s names no version of the format %q", manifestName, formatName)
	case m.Version > formatVersion:
		return m, fmt.Errorf("the model has format version %d, and this program knows up to %d; %w", m.Version, formatVersion, errNewer)
	}
	if err = json.Unmarshal(text, &m); err == nil && (m.Encoding == nil || m.Encoding.Features() == 0) {
		err = errors.New("no encoding")
	}
	a.blame(manifestName, err)
	return m, a.err
}

func readArray[T npy.Element](a *archiveReader, name string, dimensions int) (values []T, shape []int) {
	a.read(name+".npy", func(r io.Reader) (err error) {
		if values, shape, err = npy.Read[T](r, a.size); err == nil && len(shape) != dimensions {
			err = fmt.Errorf("shape %v does not have %d dimensions", shape, dimensions)
		}
		return err
	})
	return values, shape
}

func (a *archiveReader) dense(name string, columns int) *data.Matrix {
	values, shape := readArray[float64](a, name, 2)
	if a.err != nil {
		return nil
	}
	m, err := data.NewDense(shape[0], columns, values)
	a.blame(name, err)
	return m
}

func (a *archiveReader) sparse(name string, columns int) *data.Matrix {
	values, _ := readArray[float64](a, name+"_data", 1)
	index, _ := readArray[int32](a, name+"_indices", 1)
	start, _ := readArray[int64](a, name+"_indptr", 1)
	if a.err != nil {
		return nil
	}
	m, err := data.NewSparse(columns, convert[int](start), index, values)
	a.blame(name, err)
	return m
}
