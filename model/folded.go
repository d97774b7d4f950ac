package model

import (
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// folded returns the same outputs with one atom each, the weighted sum of their atoms, and the
// numbers that this saves. It returns e and 0 unless the kernel is linear and some are saved.
func (e *Expansion) folded() (sums *Expansion, saved int) {
	if !e.mayFold() {
		return e, 0
	}
	_, columns := e.Atoms.Dims()
	numbers := sizeOf([]Expansion{*e}).Numbers
	outputs := make([]Output, e.outputCount())
	atoms := rows.NewBuilder(len(outputs), columns, 0, e.Atoms.Sparse())
	w := make([]float64, columns)
	for o := range outputs {
		output := e.output(o)
		clear(w)
		for j, atom := range output.Atoms {
			rows.AddScaled(w, output.Weights[j], e.Atoms.Row(int(atom)))
		}
		atoms.Add(rows.Row{Values: w})
		saved = numbers - rows.Entries(atoms.Matrix()) - len(outputs)
		if saved <= 0 || !number.AllFinite(w...) {
			return e, 0
		}
		outputs[o].Bias = output.Bias
		outputs[o].add(o, 1)
	}
	return &Expansion{Projection: e.Projection, Kernel: e.Kernel, Atoms: atoms.Matrix(), Outputs: outputs}, saved
}

// mayFold reports whether the kernel is linear, and the sums might be the smaller. The size of
// sparse sums shows only as they are made, each by a pass over all the columns, which must be cheap.
func (e *Expansion) mayFold() bool {
	const columnsPerSparseEntry = 16
	atoms, columns := e.Atoms.Dims()
	outputs := e.outputCount()
	if !gram.HasWeights(gram.Map{Feature: e.Feature, Kernel: e.Kernel}, e.Atoms) || outputs >= atoms {
		return false
	}
	return outputs == 1 || outputs*columns <= columnsPerSparseEntry*rows.Entries(e.Atoms)
}

// forFile returns as much of m as its file needs. That of a linear kernel has the folded atoms, which
// give the same answers, unless they save less than the rest of a file takes, or m is from a .kw file.
func (m *Model) forFile() *Model {
	const leastSaved = 512
	sums, saved := m.parts.Expansion.folded()
	if saved < leastSaved || m.storage != compactIfLarge {
		return m
	}
	parts := m.parts
	parts.Expansion = *sums
	parts.Training.AtomRows = nil
	return &Model{parts: parts}
}
