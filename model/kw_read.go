package model

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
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
	e := &p.Expansion
	if m.SparseAtoms {
		e.Atoms = r.sparse("atoms", p.Encoding.Features())
	} else {
		e.Atoms = r.dense("atoms", p.Encoding.Features())
	}
	if r.err != nil {
		return nil, r.err
	}
	atoms, _ := e.Atoms.Dims()
	if e.Feature.IsNeuron() {
		e.Offsets = r.vector("offsets", atoms)
	}
	e.Outputs = readOutputs(r, atoms, e.Feature == Fourier)
	for _, row := range r.numbers("atom_rows") {
		p.Training.AtomRows = append(p.Training.AtomRows, int(row))
	}
	if r.err != nil {
		return nil, r.err
	}
	return New(p)
}

func readOutputs(r *arrayReader, atoms int, withSines bool) []Output {
	weights := r.sparse("weights", atoms)
	if r.err != nil {
		return nil
	}
	var outputs []Output
	count, _ := weights.Dims()
	for o, bias := range r.vector("bias", count) {
		row := weights.Row(o)
		outputs = append(outputs, Output{Bias: bias, Atoms: row.Index, Weights: row.Values})
	}
	if !withSines {
		return outputs
	}
	sines := r.vector("sines_data", rows.Entries(weights))
	if r.err != nil {
		return nil
	}
	for o := range outputs {
		n := len(outputs[o].Weights)
		outputs[o].Sines = sines[:n:n]
		sines = sines[n:]
	}
	return outputs
}
