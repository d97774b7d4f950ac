package model

import (
	"archive/zip"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/format/npy"
)

// The format is described in docs/model-file.md.
const (
	formatName    = "kernwright model"
	formatVersion = 1
	manifestName  = "model.json"
)

type version struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
}

type manifest struct {
	version
	Parts
	SparseAtoms bool `json:"sparse_atoms"`
}

// Save writes the model to a .kw file. If that fails or ctx ends, whatever was
// at the path stays.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Write(ctx, path, m.Write)
}

// Write writes the model in the .kw format. The same model gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	e := &m.parts.Expansion
	a := &archiveWriter{zip: zip.NewWriter(w)}
	a.add(manifestName, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(manifest{version{formatName, formatVersion}, m.parts, e.Atoms.Sparse()})
	})

	count, columns := e.Atoms.Dims()
	atoms := make([]data.Row, count)
	for i := range atoms {
		atoms[i] = e.Atoms.Row(i)
	}
	if e.Atoms.Sparse() {
		a.addSparse("atoms", atoms)
	} else {
		_, values, _ := split(atoms)
		addArray(a, "atoms", []int{count, columns}, values...)
	}

	weights, biases := make([]data.Row, len(e.Outputs)), make([]float64, len(e.Outputs))
	for o, output := range e.Outputs {
		weights[o], biases[o] = data.Row{Index: output.Atoms, Values: output.Weights}, output.Bias
	}
	a.addSparse("weights", weights)
	if e.Feature.IsNeuron() {
		addArray(a, "offsets", []int{count}, e.Offsets)
	}
	if e.Feature == Fourier {
		var sines []float64
		for _, output := range e.Outputs {
			sines = append(sines, output.Sines...)
		}
		addArray(a, "sines_data", []int{len(sines)}, sines)
	}
	addArray(a, "bias", []int{len(biases)}, biases)
	addArray(a, "atom_rows", []int{len(m.parts.Training.AtomRows)}, convert[int64](m.parts.Training.AtomRows))
	if a.err != nil {
		return a.err
	}
	return a.zip.Close()
}

// An archiveWriter does nothing after its first error.
type archiveWriter struct {
	zip *zip.Writer
	err error
}

func (a *archiveWriter) add(name string, write func(io.Writer) error) {
	if a.err != nil {
		return
	}
	// Entries are stored: a large model must be saved within a second of a time limit.
	header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
	var w io.Writer
	if w, a.err = a.zip.CreateHeader(header); a.err == nil {
		a.err = write(w)
	}
}

func addArray[T npy.Element](a *archiveWriter, name string, shape []int, parts ...[]T) {
	a.add(name+".npy", func(w io.Writer) error { return npy.Write(w, shape, parts...) })
}

// addSparse writes rows as the three arrays of SciPy's CSR format.
func (a *archiveWriter) addSparse(name string, rows []data.Row) {
	index, values, start := split(rows)
	entries := []int{int(start[len(rows)])}
	addArray(a, name+"_data", entries, values...)
	addArray(a, name+"_indices", entries, index...)
	addArray(a, name+"_indptr", []int{len(start)}, start)
}

func split(rows []data.Row) (index [][]int32, values [][]float64, start []int64) {
	start = make([]int64, len(rows)+1)
	for i, row := range rows {
		index, values = append(index, row.Index), append(values, row.Values)
		start[i+1] = start[i] + int64(len(row.Values))
	}
	return index, values, start
}

func convert[To, From int | int64](from []From) []To {
	var to []To
	for _, n := range from {
		to = append(to, To(n))
	}
	return to
}
