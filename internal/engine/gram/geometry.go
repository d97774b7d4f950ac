// Package gram computes kernel values in blocks, and caches them.
//
// A [Space] compares a [Panel] of rows, one in each vector lane, with a few
// [Sources]. A [Store] puts the training rows in panels, and a [Matrix] is the
// solver's view of some of them. On one instruction set a value depends only on
// its two rows, so neither the cache nor the threads can change a result.
package gram

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// Geometry is what a kernel and a set of rows imply for the arithmetic.
type Geometry struct {
	isa    simd.ISA
	kernel kernel.Kernel
	x      *rows.Matrix

	// In float32, a coordinate is (x - centre) * scale. For a distance that
	// makes the kernel's width about 1, whatever the user's units.
	centre []float64 // of each column that is stored densely; 0 for a dot product
	scale  float64
	filled []int32 // those columns, if the rows are sparse
	places []int32 // for the first columns, the place in filled, or -1

	lattice *lattice // that all the rows are on; may be nil

	radius   float64 // the largest squared length after that, or L1 length
	farthest int     // the row that has it

	shared *Distances // may be nil
}

// coordinateScale returns the factor that makes k's width about 1.
func coordinateScale(k kernel.Kernel) float64 {
	if k.Base() == kernel.L1 || k.Base() == kernel.L2 {
		return k.Rate() * k.Slope()
	}
	return math.Sqrt(k.Rate() * k.Slope())
}

// Measure examines the rows x under a kernel whose rate is set.
func Measure(isa simd.ISA, k kernel.Kernel, x *rows.Matrix) *Geometry {
	g := &Geometry{isa: isa, kernel: k, x: x, scale: coordinateScale(k)}
	n, columns := x.Dims()
	var sample []rows.Row
	for _, i := range seq.Spaced(n, 512) {
		sample = append(sample, x.Row(i))
	}
	if x.Sparse() {
		g.filled = filledColumns(sample)
		g.places, columns = placesOf(g.filled), len(g.filled)
	}
	g.centre = make([]float64, columns)
	for i := 0; k.Base().ShiftInvariant() && i < len(sample); i++ {
		for j, v := range sample[i].All() {
			if at, dense := g.place(j); dense {
				g.centre[at] += v * (1 / float64(len(sample)))
			}
		}
	}
	if k.Base() == kernel.Gaussian && !x.Sparse() && n > 0 && columns >= latticeColumns && isa.Single.Has(simd.Paired) {
		if l := guessLattice(sample, g.centre); l != nil && g.measureOn(l) {
			return g
		}
	}
	for i := range n {
		if length := g.length(x.Row(i)); length > g.radius {
			g.radius, g.farthest = length, i
		}
	}
	return g
}

// measureOn adopts a lattice, if all the rows are on it.
func (g *Geometry) measureOn(l *lattice) bool {
	var longest float64
	rows, _ := g.x.Dims()
	for i := range rows {
		squares, on := l.snap(nil, g.x.Row(i))
		if !on {
			return false
		}
		if squares > longest {
			longest, g.farthest = squares, i
		}
	}
	unit := l.step * g.scale
	g.lattice, g.centre, g.radius = l, l.origin, longest*unit*unit
	return true
}

// place returns where a column is among those that are stored densely, if it is.
func (g *Geometry) place(column int) (at int, dense bool) {
	switch {
	case !g.x.Sparse():
		return column, column < len(g.centre)
	case column < len(g.places):
		return int(g.places[column]), g.places[column] >= 0
	case len(g.places) < mostPlaces:
		return 0, false
	}
	return slices.BinarySearch(g.filled, int32(column))
}

// length returns the squared or L1 length of a row's float32 coordinates.
func (g *Geometry) length(row rows.Row) (sum float64) {
	l1, next := g.kernel.Base() == kernel.L1, 0
	if !g.x.Sparse() {
		centre, scale := g.centre[:len(row.Values)], g.scale
		for j, v := range row.Values {
			sum += size(l1, (v-centre[j])*scale)
		}
		return sum
	}
	zerosUpTo := func(end int) {
		for ; next < end; next++ {
			sum += size(l1, g.centre[next]*g.scale)
		}
	}
	for j, v := range row.All() {
		if at, dense := g.place(j); dense {
			zerosUpTo(at)
			v, next = v-g.centre[at], at+1
		}
		sum += size(l1, v*g.scale)
	}
	zerosUpTo(len(g.centre))
	return sum
}

// size is a coordinate's part of an L1 length or of a squared length.
func size(l1 bool, v float64) float64 {
	if l1 {
		return math.Abs(v)
	}
	return v * v
}

// Largest bounds the size of the kernel's values among the rows, and returns
// the row most to blame. The bound is +Inf if they overflow.
func (g *Geometry) Largest() (bound float64, row int) {
	bound = g.largestWithin(g.radius)
	if math.IsNaN(bound) || math.IsInf(g.radius, 0) && !g.kernel.Base().ShiftInvariant() {
		bound = math.Inf(1)
	}
	return bound, g.farthest
}

// largestWithin bounds the kernel by Cauchy-Schwarz: |rate x.y| <= radius.
func (g *Geometry) largestWithin(radius float64) float64 {
	if g.kernel.Base().ShiftInvariant() {
		return g.kernel.At(0)
	}
	t := radius / g.kernel.Rate()
	return max(math.Abs(g.kernel.At(t)), math.Abs(g.kernel.At(-t)))
}

const (
	roundoff = 0x1p-24 // of float32

	// maxRounding is the largest error in a float32 kernel value, relative to
	// the diagonal of a normalised kernel, at which float32 is still tried.
	maxRounding = 1e-5
)

// rounding estimates the worst error of a float32 kernel value. If expanded, a
// distance comes from two lengths and a product, which is faster and less exact.
func (g *Geometry) rounding(expanded bool) float64 {
	k := g.kernel
	largest := g.largestWithin(g.radius)
	switch {
	case k.Base() == kernel.Sigmoid:
		return 4 * roundoff * (1 + g.radius + math.Abs(k.Offset()))
	case !k.Base().ShiftInvariant():
		// The product's error, carried through the map, and the map's own. A
		// layer subtracts 1 from the product, and exp magnifies its argument's error.
		layers := float64(min(k.Depth(), 1))
		carried := g.largestWithin(g.radius+4*roundoff*(g.radius+layers)) - largest
		return carried + 4*roundoff*largest*(1+layers*math.Abs(math.Log(largest)))
	case expanded && k.Base() == kernel.L2:
		return math.Inf(1) // the root of a small difference loses half its digits
	}
	units := 8.0 // the map's own error, fits included
	if k.Layer() != nil {
		units += k.Slope() // the base's own error, magnified by the layers
	}
	if expanded || k.Base() == kernel.L1 {
		units += 4 * g.radius
	} else {
		units += 2 * math.Sqrt(g.radius)
	}
	return roundoff * units * largest
}

// Single returns the float32 arithmetic and the worst error to expect of one
// value, or nil if float32 is too coarse for these rows.
func (g *Geometry) Single() (space *Space[float32], rounding float64) {
	gaussian := g.kernel.Base() == kernel.Gaussian
	expanded := gaussian && g.rounding(true) <= maxRounding
	rounding = g.rounding(expanded || g.x.Sparse())
	// A kernel whose values are all tiny would underflow.
	if largest := g.largestWithin(g.radius); !(rounding <= maxRounding) || largest < 1e-20 {
		return nil, 0
	}
	s := newSpace(g, g.isa.Single, expanded)
	copy(s.centre, g.centre)
	s.scale, s.limit = g.scale, 1e15
	s.passes = fastPasses(s.ops, g.kernel)
	if g.shared != nil {
		g.shared.share(s, g.radius)
	}
	return s, rounding
}

// Double returns the float64 arithmetic, which works on the rows as they are.
func (g *Geometry) Double() *Space[float64] {
	s := newSpace(g, g.isa.Double, false)
	s.scale, s.limit, s.repair = 1, math.Inf(1), g.kernel.Base().ShiftInvariant()
	s.passes = exactPasses(s.ops, g.kernel, g.kernel.Rate())
	return s
}
