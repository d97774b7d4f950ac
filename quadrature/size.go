package quadrature

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Norms are those of one output of an expansion, without its bias, as a measure.
type Norms struct {
	// TotalVariation is the sum of the weights' sizes, after equal atoms merge.
	TotalVariation float64
	// KernelNorm is the measure's [Norm]. For sections it is under their kernel, and
	// so the function's own norm in that kernel's space; it is NaN for a sigmoid or
	// precomputed kernel. For neurons and waves it is under exp(-|v-v'|^2 / 2), which
	// for waves is the function's root mean square on standard normal inputs.
	KernelNorm float64
}

// OutputNorms returns the norms of each output of a model's expansion. Zero
// threads means every core.
func OutputNorms(ctx context.Context, m *model.Model, threads int) ([]Norms, error) {
	if m == nil {
		return nil, errors.New("the model is nil")
	}
	return normsOf(ctx, threads, m.Parts().Expansion)
}

// expansionMMD returns the kernel norm of each output of a - b.
func expansionMMD(ctx context.Context, a, b model.Expansion, threads int) ([]float64, error) {
	if a.Feature != b.Feature || len(a.Outputs) != len(b.Outputs) || a.Feature == model.Section && a.Kernel.String() != b.Kernel.String() {
		return nil, errors.New("the expansions differ in their feature, kernel or number of outputs")
	}
	sizes, err := normsOf(ctx, threads, a, b)
	distances := make([]float64, len(sizes))
	for o, size := range sizes {
		distances[o] = size.KernelNorm
	}
	return distances, err
}

// normsOf measures the first expansion less any others.
func normsOf(ctx context.Context, threads int, expansions ...model.Expansion) ([]Norms, error) {
	p, err := newProcessor(threads)
	if err != nil {
		return nil, err
	}
	d, k := newDifference(expansions), expansions[0].Kernel
	if expansions[0].Feature != model.Section {
		k, _ = kernel.Kernel{}.WithRate(0.5) // a valid rate
	}
	sizes := make([]Norms, len(expansions[0].Outputs))
	var apart float64 // the pairs of atoms, if each output is taken alone
	scratch := grid[float64](2, len(d.points.rows))
	for o := range sizes {
		used := d.weights(scratch, o)
		for _, j := range used {
			sizes[o].TotalVariation += math.Hypot(scratch[0][j], scratch[1][j])
			scratch[0][j], scratch[1][j] = 0, 0
		}
		sizes[o].KernelNorm, apart = math.NaN(), apart+float64(len(used))*float64(len(used))
	}
	if k.Base() == kernel.Sigmoid || k.Base() == kernel.Precomputed {
		return sizes, nil
	}

	// Outputs share a pass over all the points, unless each has few of them.
	builder := rows.NewBuilder(len(d.points.rows), d.columns, 0, d.sparse)
	for _, row := range d.points.rows {
		builder.Add(row)
	}
	x := builder.Matrix()
	n := float64(len(d.points.rows))
	value := valueCost(x)
	group := max(1, min(len(sizes), maxWeights/(1+2*len(d.points.rows))))
	if apart*value < n*n*float64(len(sizes))*(1+value/float64(group)) {
		group = 1
	}
	for outputs := range slices.Chunk(seq.Range(0, len(sizes)), group) {
		norms, err := d.norms(ctx, p, k, x, outputs)
		if err != nil {
			return nil, err
		}
		for at, o := range outputs {
			sizes[o].KernelNorm = norms[at]
		}
	}
	return sizes, nil
}

// A difference is expansions as one measure on their distinct points.
type difference struct {
	expansions []model.Expansion
	points     register
	columns    int
	sparse     bool
	// places[e][j] are the points of atom j. A wave has two, v and -v, since
	// w cos(v.x) + s sin(v.x) = (w - i s)/2 exp(i v.x) + (w + i s)/2 exp(-i v.x).
	places [][][2]int
}

func newDifference(expansions []model.Expansion) *difference {
	d := &difference{expansions: expansions}
	for _, e := range expansions {
		_, columns := e.Atoms.Dims()
		d.columns, d.sparse = max(d.columns, columns), d.sparse || e.Atoms.Sparse()
	}
	for _, e := range expansions {
		n, _ := e.Atoms.Dims()
		places := make([][2]int, n)
		for j := range places {
			row := e.Atoms.Row(j)
			if e.Feature.IsNeuron() {
				row = restated(row, 1)
				row.Index, row.Values = append(row.Index, int32(d.columns)), append(row.Values, e.Offsets[j])
			}
			if places[j][0], _ = d.points.enter(row); e.Feature == model.Fourier {
				places[j][1], _ = d.points.enter(restated(row, -1))
			}
		}
		d.places = append(d.places, places)
	}
	if expansions[0].Feature.IsNeuron() {
		d.columns++
	}
	return d
}

// restated returns a sparse copy of a row, times a factor.
func restated(row data.Row, factor float64) (copied data.Row) {
	for j, v := range row.All() {
		copied.Index, copied.Values = append(copied.Index, int32(j)), append(copied.Values, factor*v)
	}
	return copied
}

// weights adds an output's real and imaginary weights to dst, and returns the points that they are on.
func (d *difference) weights(dst [][]float64, o int) (used []int) {
	for at, e := range d.expansions {
		sign, output := float64(1-2*min(at, 1)), e.Outputs[o]
		for j, atom := range output.Atoms {
			place, w := d.places[at][atom], sign*output.Weights[j]
			if used = append(used, place[0]); e.Feature != model.Fourier {
				dst[0][place[0]] += w
				continue
			}
			dst[0][place[0]] += w / 2
			dst[0][place[1]] += w / 2
			dst[1][place[0]] -= sign * output.Sines[j] / 2
			dst[1][place[1]] += sign * output.Sines[j] / 2
			used = append(used, place[1])
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// norms returns the norms of some outputs, in one pass over the points that they use.
func (d *difference) norms(ctx context.Context, p processor, k kernel.Kernel, x *data.Matrix, outputs []int) ([]float64, error) {
	parts := 1
	if d.expansions[0].Feature == model.Fourier {
		parts = 2
	}
	var used []int
	vectors := grid[float64](parts*len(outputs), len(d.points.rows))
	for at, o := range outputs {
		used = d.weights(vectors[parts*at:], o)
	}
	if len(outputs) == 1 && len(used) < len(d.points.rows) {
		for at, z := range vectors {
			vectors[at] = seq.Pick(z, used)
		}
		x = x.Select(used)
	}
	forms, err := p.sections(k, x).forms(ctx, vectors)
	norms := make([]float64, len(outputs))
	for at, form := range forms {
		norms[at/parts] = math.Hypot(norms[at/parts], math.Sqrt(max(form, 0)))
	}
	return norms, err
}
