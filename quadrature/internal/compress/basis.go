package compress

import (
	"maps"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// A basis lists the inputs of a small model's layer, which span those of all the full model's
// projections: some features as they are, then hats, then waves.
//
// A hat is 1 at its knot and falls to 0 at the next on each side. A number's hats span what its ramps
// do, but a row has only two, and they hardly overlap. So a descent on them is cheap, and converges fast.
type basis struct {
	width   int // of an encoded row
	columns []column

	features []int // in order
	numbers  []number
	waves    []model.Unit
}

// A number is a feature with a hat at each of its knots. The outer two stay at 1 beyond theirs.
type number struct {
	feature int
	knots   []float64
}

// newBasis returns the basis for some encoded rows, which are in random order.
func newBasis(full model.Parts, fitted []data.Row) *basis {
	b := &basis{width: full.Encoding.Features(), columns: columnsOf(full.Encoding)}
	ramps := make(map[int][]model.Unit) // by feature
	for _, e := range full.Expansions() {
		p := e.Projection
		if p == nil {
			b.features = seq.Range(0, b.width)
			continue
		}
		for feature := range b.width {
			if floats.Norm(p.Map.Row(feature).Values, 1) > 0 {
				b.features = append(b.features, feature)
			}
		}
		for _, ramp := range p.Ramps {
			ramps[ramp.Feature] = append(ramps[ramp.Feature], ramp)
		}
		for _, wave := range p.Waves {
			if !slices.Contains(b.waves, wave) {
				b.waves = append(b.waves, wave)
			}
		}
	}
	slices.Sort(b.features)
	b.features = slices.Compact(b.features)
	for _, feature := range slices.Sorted(maps.Keys(ramps)) {
		if n := (number{feature: feature, knots: knotsOf(ramps[feature])}); len(n.knots) > 1 {
			b.numbers = append(b.numbers, n.refined(fitted))
		}
	}
	return b
}

// knotsOf returns where some ramps start and end, in order.
func knotsOf(ramps []model.Unit) []float64 {
	const rounding = 1e-12
	var knots []float64
	for _, u := range ramps {
		foot, top := -u.Offset/u.Slope, (1-u.Offset)/u.Slope
		tolerance := rounding * (math.Abs(foot) + math.Abs(top))
		if !(tolerance < math.Inf(1)) { // the ramp is flat
			continue
		}
		for _, end := range []float64{foot, top} {
			if !slices.ContainsFunc(knots, func(knot float64) bool { return math.Abs(knot-end) <= tolerance }) {
				knots = append(knots, end)
			}
		}
	}
	slices.Sort(knots)
	return knots
}

// refined adds a knot to each step, at the median of the rows within it. A kernel
// with a kink bends at every training row, and few atoms cannot.
func (n number) refined(fitted []data.Row) number {
	const measuredRows, margin = 2000, 0.01 // of a step, which keeps its knots apart
	within := make([][]float64, len(n.knots)-1)
	for _, row := range fitted[:min(len(fitted), measuredRows)] {
		x := rows.At(row, n.feature)
		if below, share := n.locate(x); share > margin && share < 1-margin {
			within[below] = append(within[below], x)
		}
	}
	knots := slices.Clone(n.knots)
	for _, values := range within {
		if len(values) > 0 {
			slices.Sort(values)
			knots = append(knots, values[len(values)/2])
		}
	}
	slices.Sort(knots)
	return number{feature: n.feature, knots: knots}
}

// inputs returns their number.
func (b *basis) inputs() int {
	count := len(b.features) + len(b.waves)
	for _, n := range b.numbers {
		count += len(n.knots)
	}
	return count
}

// entries returns the most inputs that are not zero on a row. A column has at most one such feature.
func (b *basis) entries() int {
	return min(len(b.features), len(b.columns)) + 2*len(b.numbers) + len(b.waves)
}

// apply returns the inputs of the encoded rows x, as sparse rows.
func (b *basis) apply(x *data.Matrix) *data.Matrix {
	count, _ := x.Dims()
	builder := rows.NewBuilder(count, b.inputs(), count*b.entries(), true)
	inputs := data.Row{Index: []int32{}}
	for i := range count {
		row := x.Row(i)
		rows.Clear(&inputs)
		for feature, v := range row.All() {
			if v == 0 { // as most are, which spares the search
				continue
			}
			if input, used := slices.BinarySearch(b.features, feature); used {
				rows.Push(&inputs, input, v)
			}
		}
		first := len(b.features)
		for _, n := range b.numbers {
			below, share := n.locate(rows.At(row, n.feature))
			rows.Push(&inputs, first+below, 1-share)
			rows.Push(&inputs, first+below+1, share)
			first += len(n.knots)
		}
		for w, wave := range b.waves {
			rows.Push(&inputs, first+w, wave.Wave(rows.At(row, wave.Feature)))
		}
		builder.Add(inputs)
	}
	return builder.Matrix()
}

// locate returns the knot that starts x's step, and the share of that step which lies below x.
func (n number) locate(x float64) (below int, share float64) {
	below = sort.SearchFloat64s(n.knots[1:len(n.knots)-1], x)
	return below, n.ramp(below).Ramp(x)
}

// ramp returns the one that rises from a knot to the next.
func (n number) ramp(from int) model.Unit {
	slope := 1 / (n.knots[from+1] - n.knots[from])
	return model.Unit{Feature: n.feature, Slope: slope, Offset: -n.knots[from] * slope}
}

// mapOf returns a projection's map from the inputs: each one's row is the point that it alone gives.
func (b *basis) mapOf(p *model.Projection) *data.Matrix {
	builder := rows.NewBuilder(b.inputs(), p.Coordinates(), 0, true)
	for _, feature := range b.features {
		builder.Add(p.Map.Row(feature))
	}
	point := make([]float64, p.Coordinates())
	add := func(input int, value float64) {
		for k, v := range p.Map.Row(input).All() {
			point[k] += value * v
		}
	}
	flush := func() {
		builder.Add(data.Row{Values: point})
		clear(point)
	}
	for _, n := range b.numbers {
		for _, knot := range n.knots {
			for i, ramp := range p.Ramps {
				if ramp.Feature == n.feature {
					add(b.width+i, ramp.Ramp(knot))
				}
			}
			flush()
		}
	}
	for _, wave := range b.waves {
		if i := slices.Index(p.Waves, wave); i >= 0 {
			add(b.width+len(p.Ramps)+i, 1)
		}
		flush()
	}
	return builder.Matrix()
}

// projection is the reverse of [basis.mapOf]. The layer's points are the projection's plus a shift.
func (b *basis) projection(l *distil.Layer) (p *model.Projection, shift []float64) {
	shift = slices.Clone(l.Shift)
	d := len(shift)
	p = &model.Projection{Waves: b.waves}
	values := make([]float64, b.width*d)
	for input, feature := range b.features {
		copy(values[feature*d:][:d], l.Map[input])
	}
	rest := l.Map[len(b.features):]
	for _, n := range b.numbers {
		floats.Add(shift, rest[0][:d])
		for from := range len(n.knots) - 1 {
			p.Ramps = append(p.Ramps, n.ramp(from))
			values = append(values, floats.SubTo(make([]float64, d), rest[from+1][:d], rest[from][:d])...)
		}
		rest = rest[len(n.knots):]
	}
	for _, wave := range rest {
		values = append(values, wave[:d]...)
	}
	p.Map = rows.Compact(rows.Dense(len(values)/d, d, values))
	return p, shift
}

// over returns an expansion of encoded rows, from one of a layer's points.
func (b *basis) over(l *distil.Layer, e model.Expansion) model.Expansion {
	p, shift := b.projection(l)
	n, d := e.Atoms.Dims()
	atoms := make([]float64, n*d)
	for j := range n {
		floats.SubTo(atoms[j*d:][:d], e.Atoms.Row(j).Values, shift)
	}
	e.Atoms = rows.Dense(n, d, atoms)
	e.Projection = p
	return e
}
