package model

import (
	"io"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/kernel"
)

func loadLIBSVM(file *io.SectionReader) (*Model, error) {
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
	weights := newLIBSVMWeights(h, file.Size())
	err = r.ReadSupportVectors(func(v libsvmfile.SupportVector) { weights.set(atoms.add(v), v) })
	if err != nil {
		return nil, err
	}
	e.Packed = weights.finish()
	e.Atoms, p.Encoding, err = atoms.finish()
	if err != nil {
		return nil, err
	}
	return New(p)
}

// partsOfHeader returns a model's parts, short of its kernel, atoms, outputs and encoding.
func partsOfHeader(h *libsvmfile.ModelHeader) Parts {
	p := Parts{Training: Training{Method: importMethod}}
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

// libsvmWeights sorts the coefficients, which come by support vector, by pair of classes.
// Until it finishes, a pair has a weight for each support vector of its two classes.
type libsvmWeights struct {
	sizes, firstAtoms []int // of each class
	outputs           *PackedOutputs
}

func newLIBSVMWeights(h *libsvmfile.ModelHeader, fileBytes int64) *libsvmWeights {
	w := &libsvmWeights{sizes: h.ClassSizes}
	coefficients := int64(h.SupportVectors()) * int64(len(w.sizes)-1)
	if coefficients > fileBytes {
		return w // without outputs, as the reader will find the file cut short
	}
	atoms := 0
	for _, size := range w.sizes {
		w.firstAtoms = append(w.firstAtoms, atoms)
		atoms += size
	}
	p := &PackedOutputs{Biases: h.Rho, Start: make([]int, 1, len(h.Rho)+1), Weights: make([]float64, coefficients)}
	floats.Scale(-1, p.Biases)
	for first, second := range pairs.All(len(w.sizes)) {
		p.Start = append(p.Start, p.Start[len(p.Start)-1]+w.sizes[first]+w.sizes[second])
	}
	w.outputs = p
	return w
}

// set takes the coefficients of the support vector that is an atom.
func (w *libsvmWeights) set(atom int, v libsvmfile.SupportVector) {
	if w.outputs == nil {
		return
	}
	for column, weight := range v.Coefficients {
		other := otherClass(v.Class, column)
		at := w.outputs.Start[pairs.Index(v.Class, other, len(w.sizes))] + atom - w.firstAtoms[v.Class]
		if other < v.Class {
			at += w.sizes[other]
		}
		w.outputs.Weights[at] = weight
	}
}

// finish returns the outputs, without the weights that are 0.
func (w *libsvmWeights) finish() *PackedOutputs {
	p := w.outputs
	all := p.Weights
	p.Atoms = make([]int32, 0, floats.Count(func(weight float64) bool { return weight != 0 }, all))
	p.Weights = p.Weights[:0]
	p.Start = p.Start[:1]
	for first, second := range pairs.All(len(w.sizes)) {
		for _, class := range [2]int{first, second} {
			for i, weight := range all[:w.sizes[class]] {
				if weight != 0 {
					p.Atoms = append(p.Atoms, int32(w.firstAtoms[class]+i))
					p.Weights = append(p.Weights, weight)
				}
			}
			all = all[w.sizes[class]:]
		}
		p.Start = append(p.Start, len(p.Weights))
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
