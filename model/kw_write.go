package model

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/format/npy"
)

// The format is described in docs/model-file.md.
const (
	formatName   = "kernwright model"
	manifestName = "model.json"
)

// A version is what the manifest of every version of the format starts with.
type version struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
}

// A manifest is all of a model but its arrays. The keys of the embedded structs lie side by side in the file.
type manifest struct {
	version
	Parts
	SparseAtoms bool `json:"sparse_atoms"` // of the first expansion
	Compact     bool `json:"compact,omitempty"`
}

// Save writes the model to a .kw file. If that fails or ctx ends, whatever was
// at the path stays. The file is no more readable than the one that the model was
// trained on or loaded from.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Options{Umask: m.parts.Umask}.Write(ctx, atomicfile.File{Path: path, Write: m.Write})
}

// Write writes the model in the .kw format. The same model gives the same bytes. The file
// of a linear kernel holds its weights in place of its support vectors, if those are much larger.
func (m *Model) Write(w io.Writer) error { return m.forFile().write(w) }

func (m *Model) write(w io.Writer) error {
	coded, compact := m.compaction()
	head := manifest{
		version:     version{Format: formatName, Version: m.parts.formatVersion(compact)},
		Parts:       m.parts,
		SparseAtoms: m.parts.Expansion.Atoms.Sparse(),
		Compact:     compact,
	}
	var sigmoids []PairSigmoid // that move to an array
	if compact && head.Calibration != nil {
		rest := *head.Calibration
		sigmoids, rest.Sigmoids = rest.Sigmoids, nil
		head.Calibration = &rest
	}

	a := &archiveWriter{zip: zip.NewWriter(w)}
	a.add(manifestName, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(head)
	})
	a.addExpansion(arrayPrefix(0), m.parts.Expansion, coded)
	for i, e := range m.parts.Blend {
		a.addExpansion(arrayPrefix(i+1), e, nil)
	}
	if len(sigmoids) > 0 {
		a.addSigmoids(sigmoids)
	}

	addVector(a, "atom_rows", int64s(m.parts.Training.AtomRows))
	return a.close()
}

func int64s(values []int) []int64 {
	converted := make([]int64, len(values))
	for i, v := range values {
		converted[i] = int64(v)
	}
	return converted
}

// arrayPrefix starts the names of an expansion's arrays.
func arrayPrefix(expansion int) string {
	if expansion == 0 {
		return ""
	}
	return fmt.Sprintf("blend%d_", expansion)
}

// addExpansion writes the atoms by a coding, unless that is nil.
func (a *archiveWriter) addExpansion(prefix string, e Expansion, coded coding) {
	if p := e.Projection; p != nil {
		a.addUnits(prefix+"ramps", p.Ramps)
		a.addUnits(prefix+"waves", p.Waves)
		a.addMatrix(prefix+"projection", p.Map, nil)
		addVector(a, prefix+"coordinates", []int64{int64(p.Coordinates())})
	}
	a.addMatrix(prefix+"atoms", e.Atoms, coded)

	outputs := e.packed()
	addVector(a, prefix+"weights_data", outputs.Weights)
	addVector(a, prefix+"weights_indices", outputs.Atoms)
	addVector(a, prefix+"weights_indptr", int64s(outputs.Start))
	if e.Feature.IsNeuron() {
		addVector(a, prefix+"offsets", e.Offsets)
	}
	if e.Feature == Fourier {
		addVector(a, prefix+"sines_data", outputs.Sines)
	}
	addVector(a, prefix+"bias", outputs.Biases)
}

// unitFields is the width of a unit in a file: its feature, slope and offset.
const unitFields = 3

func (a *archiveWriter) addUnits(name string, units []Unit) {
	fields := make([][]float64, len(units))
	for i, u := range units {
		fields[i] = []float64{float64(u.Feature), u.Slope, u.Offset}
	}
	addArray(a, name, []int{len(units), unitFields}, slices.Values(fields))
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
	w, err := a.zip.CreateHeader(&zip.FileHeader{
		Name:     name,
		Method:   zip.Store, // a large model must be saved within a second of a time limit
		Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC),
	})
	if err == nil {
		err = write(w)
	}
	a.err = err
}

func (a *archiveWriter) close() error {
	if a.err != nil {
		return a.err
	}
	return a.zip.Close()
}

// addArray writes the array whose elements are the parts joined.
func addArray[T npy.Element](a *archiveWriter, name string, shape []int, parts iter.Seq[[]T]) {
	a.add(name+".npy", func(w io.Writer) error { return npy.WriteSeq(w, shape, parts) })
}

func addVector[T npy.Element](a *archiveWriter, name string, values []T) {
	addArray(a, name, []int{len(values)}, slices.Values([][]T{values}))
}

// addMatrix writes a matrix as one array, or as the three of SciPy's CSR form.
// A coding, unless it is nil, takes the place of its values.
func (a *archiveWriter) addMatrix(name string, m *data.Matrix, coded coding) {
	n, columns := m.Dims()
	values := make([][]float64, n)
	index := make([][]int32, n)
	start := make([]int64, n+1)
	for i, row := range rows.Views(m) {
		values[i] = row.Values
		index[i] = row.Index
		start[i+1] = start[i] + int64(len(row.Values))
	}

	valuesName, shape := name, []int{n, columns}
	if m.Sparse() {
		valuesName, shape = name+"_data", []int{int(start[n])}
	}
	if coded != nil {
		coded.addTo(a, shape)
	} else {
		addArray(a, valuesName, shape, slices.Values(values))
	}
	if m.Sparse() {
		addArray(a, name+"_indices", shape, slices.Values(index))
		addVector(a, name+"_indptr", start)
	}
}
