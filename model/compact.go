package model

import (
	"iter"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A storage says whether a model's file is compact, as docs/model-file.md describes. A
// model that was loaded keeps that of its file, and so its version.
type storage int

const (
	compactIfLarge storage = iota
	alwaysPlain
	alwaysCompact
)

const (
	numberBytes = 8
	// A sigmoid takes about so many bytes less in an array than in the manifest.
	sigmoidSaving = 64
	// leastSaving is the bytes for which a file is made compact, which version 1 cannot read.
	leastSaving = 1 << 20
)

// A coding holds the values of the atoms exactly, in fewer bytes than float64.
type coding interface {
	bytes() int
	// addTo writes the coding's arrays. That of the values has the given shape.
	addTo(a *archiveWriter, shape []int)
}

// compaction reports whether m's file is compact, and if so returns any coding of its atoms.
func (m *Model) compaction() (c coding, compact bool) {
	p := &m.parts
	plainBytes := numberBytes * rows.Entries(p.Expansion.Atoms)
	wanted := leastSaving // of the atoms
	if p.Calibration != nil {
		wanted -= sigmoidSaving * len(p.Calibration.Sigmoids)
	}
	if m.storage == alwaysCompact {
		wanted = 0
	}
	if m.storage == alwaysPlain || plainBytes < wanted {
		return nil, false
	}
	c = p.smallestCoding(plainBytes - max(wanted, 1))
	return c, c != nil || wanted <= 0
}

// smallestCoding returns nil if none takes at most so many bytes.
func (p *Parts) smallestCoding(mostBytes int) (smallest coding) {
	consider := func(c coding, exact bool) {
		if exact && c.bytes() <= mostBytes {
			smallest = c
			mostBytes = c.bytes() - 1
		}
	}
	atoms := p.Expansion.Atoms
	consider(sharedLevels(atoms))
	if smallest == nil && !atoms.Sparse() {
		consider(columnLevels(atoms))
	}

	entries := rows.Entries(atoms)
	var scalers []data.Scaler
	if p.Expansion.Projection == nil && p.Encoding.Features() <= entries {
		scalers = dataops.FeatureScalers(p.Encoding)
	}
	for _, isDecimal := range []bool{true, false} {
		if singleBytes*entries <= mostBytes {
			consider(newSingles(atoms, scalers, isDecimal))
		}
	}
	return smallest
}

// entriesOf yields the column and the value of each of the entries that m stores, row after row.
func entriesOf(m *data.Matrix) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		n, _ := m.Dims()
		for i := range n {
			for column, value := range m.Row(i).All() {
				if !yield(column, value) {
					return
				}
			}
		}
	}
}

// readCodedAtoms returns the atoms of a compact file, or false if it has them as float64.
func readCodedAtoms(r *arrayReader, columns int, sparse bool) (atoms *data.Matrix, coded bool) {
	for _, name := range []string{codesArray, decimalsArray, singlesArray} {
		if !r.arrays.Has(name) {
			continue
		}
		if sparse {
			atoms = r.sparseWith(name, "atoms", columns)
		} else {
			atoms = r.dense(name, columns)
		}
		// The matrix is decoded in place, as nothing else has seen it.
		switch {
		case r.err != nil:
		case name == codesArray:
			decodeLevels(r, atoms)
		default:
			decodeSingles(r, atoms, name == decimalsArray)
		}
		return atoms, true
	}
	return nil, false
}

// A compact file has its sigmoids in an array, with a row of a and b for each pair.
const (
	sigmoidsArray = "sigmoids"
	sigmoidFields = 2
)

func (a *archiveWriter) addSigmoids(sigmoids []PairSigmoid) {
	addArray(a, sigmoidsArray, []int{len(sigmoids), sigmoidFields}, func(yield func([]float64) bool) {
		fields := make([]float64, sigmoidFields)
		for _, s := range sigmoids {
			fields[0], fields[1] = s.A, s.B
			if !yield(fields) {
				return
			}
		}
	})
}

func readSigmoids(r *arrayReader) []PairSigmoid {
	fields := r.dense(sigmoidsArray, sigmoidFields)
	if r.err != nil {
		return nil
	}
	count, _ := fields.Dims()
	sigmoids := make([]PairSigmoid, count)
	for pair := range sigmoids {
		sigmoids[pair] = PairSigmoid{A: fields.At(pair, 0), B: fields.At(pair, 1)}
	}
	return sigmoids
}
