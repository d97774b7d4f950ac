package model

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/npy"
)

// loadKW reads a .kw file, no entry of which may unpack to more than limit bytes.
func loadKW(z *zip.Reader, arrays *npy.Archive, limit int64) (*Model, error) {
	text, v, err := readManifest(z, limit)
	if err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", manifestName, err))
	}
	if v.Format != formatName || v.Version < 1 {
		return nil, damaged(fmt.Errorf("%s names no version of the format %q", manifestName, formatName))
	}
	if v.Version > newestVersion {
		const format = "the model has format version %d, and this program knows up to %d"
		return nil, diag.Errorf(format, v.Version, newestVersion).Advise("upgrade Kernwright to read it")
	}
	m, err := loadParts(text, arrays)
	return m, damaged(err)
}

// readManifest returns the manifest's text, and only the part of it that every version has.
func readManifest(z *zip.Reader, limit int64) (text []byte, v version, err error) {
	f, err := z.Open(manifestName)
	if err != nil {
		return nil, v, err
	}
	defer f.Close()
	text, err = io.ReadAll(io.LimitReader(f, limit))
	if err != nil {
		return nil, v, err
	}
	err = json.Unmarshal(text, &v)
	return text, v, err
}

func loadParts(manifestText []byte, arrays *npy.Archive) (*Model, error) {
	var m manifest
	if err := json.Unmarshal(manifestText, &m); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestName, err)
	}
	p := m.Parts
	if p.Encoding == nil || p.Encoding.Features() == 0 {
		return nil, fmt.Errorf("%s: no encoding", manifestName)
	}

	r := &arrayReader{arrays: arrays}
	readAtoms := func(name string, columns int) *data.Matrix {
		switch atoms, coded := readCodedAtoms(r, columns, m.SparseAtoms); {
		case coded:
			return atoms
		case m.SparseAtoms:
			return r.sparse(name, columns)
		default:
			return r.dense(name, columns)
		}
	}
	readExpansion(r, arrayPrefix(0), &p.Expansion, p.Encoding.Features(), readAtoms)
	for i := range p.Blend {
		readExpansion(r, arrayPrefix(i+1), &p.Blend[i], p.Encoding.Features(), r.matrix)
	}
	for _, row := range r.numbers("atom_rows") {
		p.Training.AtomRows = append(p.Training.AtomRows, int(row))
	}
	if p.Calibration != nil && arrays.Has(sigmoidsArray) {
		p.Calibration.Sigmoids = readSigmoids(r)
	}
	if r.err != nil {
		return nil, r.err
	}
	loaded, err := New(p)
	if err != nil {
		return nil, err
	}
	loaded.storage = alwaysPlain
	if m.Compact {
		loaded.storage = alwaysCompact
	}
	return loaded, nil
}

// readExpansion adds its arrays to an expansion of the manifest.
func readExpansion(
	r *arrayReader, prefix string, e *Expansion, features int, readAtoms func(name string, columns int) *data.Matrix,
) {
	columns := features
	if r.arrays.Has(prefix + "coordinates") {
		columns = r.whole(prefix+"coordinates", 0)
		e.Projection = &Projection{
			Ramps: readUnits(r, prefix+"ramps"),
			Waves: readUnits(r, prefix+"waves"),
			Map:   r.matrix(prefix+"projection", columns),
		}
	}
	e.Atoms = readAtoms(prefix+"atoms", columns)
	if r.err != nil {
		return
	}
	atoms, _ := e.Atoms.Dims()
	if e.Feature.IsNeuron() {
		e.Offsets = r.vector(prefix+"offsets", atoms)
	}
	e.Packed = readOutputs(r, prefix, atoms, e.Feature == Fourier)
}

func readUnits(r *arrayReader, name string) []Unit {
	fields := r.dense(name, unitFields)
	if r.err != nil {
		return nil
	}
	count, _ := fields.Dims()
	units := make([]Unit, count)
	for i := range units {
		units[i] = Unit{Feature: int(fields.At(i, 0)), Slope: fields.At(i, 1), Offset: fields.At(i, 2)}
	}
	return units
}

func readOutputs(r *arrayReader, prefix string, atoms int, withSines bool) *PackedOutputs {
	weights, err := r.arrays.CSR(prefix + "weights_")
	if err != nil {
		r.keep(err)
		return nil
	}
	_, err = data.NewSparse(atoms, weights.Start, weights.Index, weights.Values)
	r.blame(prefix+"weights", err)
	p := &PackedOutputs{Start: weights.Start, Atoms: weights.Index, Weights: weights.Values}
	p.Biases = r.vector(prefix+"bias", len(p.Start)-1)
	if withSines {
		p.Sines = r.vector(prefix+"sines_data", len(p.Weights))
	}
	return p
}
