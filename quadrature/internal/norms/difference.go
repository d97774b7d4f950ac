package norms

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A difference is one expansion less any others, as a measure on their distinct points.
//
// A section's point is its atom, and a neuron's its slopes and then its offset. A wave
// has the two points v and -v, since
//
//	w cos(v.x) + s sin(v.x) = (w - i s)/2 exp(i v.x) + (w + i s)/2 exp(-i v.x).
type difference struct {
	feature model.Feature
	kernel  kernel.Kernel // on the points
	outputs int
	terms   []term
	points  *rows.Matrix
	size    int // the number of points
}

// A term is one of the expansions.
type term struct {
	sign    float64
	outputs []model.Output
	// pointOf has the index of each atom's point, and mirrorOf that of a wave's -v.
	pointOf, mirrorOf []int
}

func newDifference(expansions ...model.Expansion) *difference {
	first := expansions[0]
	d := &difference{feature: first.Feature, kernel: first.Kernel, outputs: len(first.Outputs)}
	if d.feature != model.Section {
		d.kernel, _ = kernel.Kernel{}.WithRate(0.5) // a valid rate
	}
	columns, sparse := 0, false
	for _, e := range expansions {
		_, own := e.Atoms.Dims()
		columns = max(columns, own)
		sparse = sparse || e.Atoms.Sparse()
	}
	var points distinct.Set
	for _, e := range expansions {
		d.terms = append(d.terms, newTerm(e, &points, columns))
	}
	d.terms[0].sign = 1
	if d.feature.IsNeuron() {
		columns++
	}
	d.size = len(points.Rows())
	d.points = matrixOf(points.Rows(), columns, sparse)
	return d
}

// newTerm returns minus e, and adds its points to the set. A neuron's offset goes in offsetColumn.
func newTerm(e model.Expansion, points *distinct.Set, offsetColumn int) term {
	t := term{sign: -1, outputs: e.Outputs}
	atoms, _ := e.Atoms.Dims()
	for j := range atoms {
		row := e.Atoms.Row(j)
		if e.Feature.IsNeuron() {
			row = sparseCopy(row, 1)
			rows.Push(&row, offsetColumn, e.Offsets[j])
		}
		point, _ := points.Add(row)
		t.pointOf = append(t.pointOf, point)
		if e.Feature == model.Fourier {
			mirror, _ := points.Add(sparseCopy(row, -1))
			t.mirrorOf = append(t.mirrorOf, mirror)
		}
	}
	return t
}

// sparseCopy returns a row times a factor.
func sparseCopy(row rows.Row, factor float64) rows.Row {
	var copied rows.Row
	for j, v := range row.All() {
		rows.Push(&copied, j, factor*v)
	}
	return copied
}

func matrixOf(points []rows.Row, columns int, sparse bool) *rows.Matrix {
	entries := 0
	for _, point := range points {
		entries += len(point.Values)
	}
	builder := rows.NewBuilder(len(points), columns, entries, sparse)
	for _, point := range points {
		builder.Add(point)
	}
	return builder.Matrix()
}

// addWeights adds the parts of an output's weights to re and, for waves, to im. It
// returns the points that they are on.
func (d *difference) addWeights(re, im []float64, o int) (used []int) {
	for _, t := range d.terms {
		output := t.outputs[o]
		for j, atom := range output.Atoms {
			point := t.pointOf[atom]
			used = append(used, point)
			w := t.sign * output.Weights[j]
			if d.feature != model.Fourier {
				re[point] += w
				continue
			}
			mirror := t.mirrorOf[atom]
			used = append(used, mirror)
			s := t.sign * output.Sines[j]
			re[point] += w / 2
			re[mirror] += w / 2
			im[point] -= s / 2
			im[mirror] += s / 2
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}
