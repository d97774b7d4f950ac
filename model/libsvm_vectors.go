package model

import (
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/kernel"
)

// readRows reads the support vectors, which come class by class.
func (r *libsvmReader) readRows(p *Parts, rowsOf []int) {
	var atoms libsvmAtoms
	columns := len(rowsOf) - 1
	for class, rows := range rowsOf {
		for range rows {
			words := r.next()
			switch {
			case words == nil:
				r.fail(r.line, "the file ends after %d of %s support vectors", len(atoms.ends), r.word("total_sv"))
			case len(words) < columns:
				r.fail(r.line, "a support vector needs %d coefficients", columns)
			}
			if r.err != nil {
				return
			}
			for column, word := range words[:columns] {
				if w, other := r.number(r.line, word), rival(class, column); w != 0 {
					o := &p.Expansion.Outputs[pairs.Index(class, other, len(rowsOf))]
					o.Atoms, o.Weights = append(o.Atoms, int32(len(atoms.ends))), append(o.Weights, w)
				}
			}
			if p.Expansion.Kernel.Base() == kernel.Precomputed {
				r.readSerial(&atoms, words[columns:])
			} else {
				r.readAtom(&atoms, words[columns:])
			}
		}
	}
	if r.next() != nil {
		r.fail(r.line, "there are more support vectors than total_sv")
	}
	if r.err == nil {
		r.err = atoms.store(p)
	}
}

// libsvmAtoms are sparse rows with the indices that the file gives them.
type libsvmAtoms struct {
	index  []int32
	values []float64
	ends   []int
}

func (r *libsvmReader) readAtom(atoms *libsvmAtoms, pairs []string) {
	least := 0
	for _, pair := range pairs {
		key, value, paired := strings.Cut(pair, ":")
		if !paired {
			r.fail(r.line, "%.40q is not index:value", pair)
		}
		index := r.integer(r.line, key, least)
		atoms.index, atoms.values = append(atoms.index, int32(index)), append(atoms.values, r.number(r.line, value))
		least = index + 1
	}
	atoms.ends = append(atoms.ends, len(atoms.values))
}

// readSerial reads "0:serial", which stands for the atom that picks that index from a row.
func (r *libsvmReader) readSerial(atoms *libsvmAtoms, pairs []string) {
	word, found := strings.CutPrefix(strings.Join(pairs, " "), "0:")
	serial, err := strconv.ParseFloat(word, 64) // LIBSVM may write 1e+08
	if !found || err != nil {
		r.fail(r.line, "a support vector of a precomputed kernel is 0:serial")
	}
	index := r.integer(r.line, data.Number(serial).String(), 1)
	atoms.index, atoms.values, atoms.ends = append(atoms.index, int32(index)), append(atoms.values, 1), append(atoms.ends, len(atoms.values)+1)
}

// store gives p its atoms, and the encoding that they imply.
func (a *libsvmAtoms) store(p *Parts) error {
	first, last := int32(1), int32(1)
	// A precomputed row has a value for every training row, past the last support vector too.
	precomputed := p.Expansion.Kernel.Base() == kernel.Precomputed
	if precomputed {
		first = 0 // rows start with their own serial number
	}
	for _, index := range a.index {
		first, last = min(first, index), max(last, index)
	}
	for i := range a.index {
		a.index[i] -= first
	}
	width := int(last) - int(first) + 1
	atoms, err := data.NewSparse(width, append([]int{0}, a.ends...), a.index, a.values)
	if err != nil {
		return err
	}
	p.Expansion.Atoms = rows.Compact(atoms)
	p.Encoding, err = data.NewArrayEncoding(data.ArrayLayout{Width: width, Indexed: true, Partial: precomputed, FirstIndex: int(first)})
	return err
}
