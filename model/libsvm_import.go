package model

import (
	"io"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/kernel"
)

func loadLIBSVM(file io.Reader) (*Model, error) {
	r := libsvmfile.NewModelReader(file)
	h, err := r.ReadHeader()
	if err != nil {
		return nil, err
	}
	p := partsOfHeader(h)
	e := &p.Expansion
	e.Kernel, err = kernelFromLIBSVM(h.Kernel)
	if err != nil {
		return nil, diag.Locate(err, diag.Place{Line: r.KernelLine()})
	}

	atoms := newLIBSVMAtoms(e.Kernel.Base() == kernel.Precomputed)
	err = r.ReadSupportVectors(func(v libsvmfile.SupportVector) {
		atom := atoms.add(v)
		for column, weight := range v.Coefficients {
			if weight != 0 {
				output := &e.Outputs[pairs.Index(v.Class, otherClass(v.Class, column), len(h.ClassSizes))]
				output.add(atom, weight)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	e.Atoms, p.Encoding, err = atoms.finish()
	if err != nil {
		return nil, err
	}
	return New(p)
}

// partsOfHeader returns a model's parts, short of its kernel, atoms, weights and encoding.
func partsOfHeader(h *libsvmfile.ModelHeader) Parts {
	p := Parts{Training: Training{Method: importMethod}}
	for _, rho := range h.Rho {
		p.Expansion.Outputs = append(p.Expansion.Outputs, Output{Bias: -rho})
	}
	switch {
	case h.HasLabels():
		p.Task = Classify
		for _, label := range h.Labels {
			p.Labels = append(p.Labels, strconv.Itoa(label))
		}
		if len(p.Labels) == 2 {
			p.Positive = p.Labels[0] // which makes the decision values LIBSVM's
		}
	case h.Type == libsvmfile.OneClass:
		p.Task = Novelty
	default:
		p.Task = Regress
		p.Target = data.Scaler{Spread: 1}
	}
	switch {
	case !h.Calibrated:
	case p.Task == Classify:
		p.Calibration = sigmoidsOf(h.ProbA, h.ProbB)
	case p.Task == Novelty:
		p.Calibration = &Calibration{Marks: h.DensityMarks}
	default:
		p.Calibration = &Calibration{Laplace: h.ProbA[0]}
	}
	return p
}

// libsvmAtoms gathers support vectors with the file's indices, whose range is known only at the end.
type libsvmAtoms struct {
	precomputed bool
	first, last int // the range of the indices

	start  []int
	index  []int32
	values []float64
}

func newLIBSVMAtoms(precomputed bool) *libsvmAtoms {
	a := &libsvmAtoms{precomputed: precomputed, first: 1, last: 1, start: []int{0}}
	if precomputed {
		a.first = 0 // such a row starts with its own serial number
	}
	return a
}

// add returns the support vector's number as an atom.
func (a *libsvmAtoms) add(v libsvmfile.SupportVector) int {
	atom := len(a.start) - 1
	for _, index := range v.Index {
		a.index = append(a.index, int32(index))
		a.first = min(a.first, index)
		a.last = max(a.last, index)
	}
	a.values = append(a.values, v.Values...)
	a.start = append(a.start, len(a.values))
	return atom
}

// finish returns the atoms, and the encoding that they imply.
func (a *libsvmAtoms) finish() (*data.Matrix, *data.Encoding, error) {
	for i := range a.index {
		a.index[i] -= int32(a.first)
	}
	width := a.last - a.first + 1
	atoms, err := data.NewSparse(width, a.start, a.index, a.values)
	if err != nil {
		return nil, nil, err
	}
	encoding, err := dataops.NewArrayEncoding(dataops.ArrayLayout{
		Width:      width,
		Indexed:    true,
		FirstIndex: a.first,
		// A precomputed row has a value for every training row, past the last support vector too.
		Partial: a.precomputed,
	})
	return rows.Compact(atoms), encoding, err
}
