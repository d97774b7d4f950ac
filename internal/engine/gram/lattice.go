package gram

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A lattice is the points origin + step * q, for small integers q. Pixels, counts and
// indicators lie on one. Their products are exact in 16 bits, where they are
// faster and take half the memory.
type lattice struct {
	origin []float64
	step   float64
}

const (
	// With fewer columns, the products are not where the time goes.
	latticeColumns = 64
	// A coordinate may be off the lattice by this share of its row's largest, as it
	// could be if it were rounded to float32.
	latticeSlack = 4 * roundoff
)

// guessLattice returns the lattice that the rows of a sample suggest, with its origin
// near the centre, or nil. The other rows may not be on it.
func guessLattice(sample []rows.Row, centre []float64) *lattice {
	first, least, most := sample[0].Values, math.Inf(1), 0.0
	for _, row := range sample[1:] {
		for k, v := range row.Values {
			if d := math.Abs(v - first[k]); d > 0 {
				least, most = min(least, d), max(most, d)
			}
		}
	}
	if !(most > 0 && most/least <= 2*simd.MaxPaired) {
		return nil
	}
	l := &lattice{origin: make([]float64, len(centre)), step: most / math.Round(most/least)}
	for k, c := range centre {
		l.origin[k] = first[k] + l.step*math.Round((c-first[k])/l.step)
	}
	return l
}

// width is the number of elements that a row takes.
func (l *lattice) width() int { return (len(l.origin) + 1) / 2 }

// snap returns the sum of the squares of a row's integers, and whether the row is
// on the lattice. It packs the integers in dst, unless that is nil.
func (l *lattice) snap(dst []float32, row rows.Row) (squares float64, on bool) {
	// Adding this rounds to an integer, and leaves that in the low bits.
	const rounder = 0x1.8p52
	// The sizes are kept as bits, whose order is the same, and in which NaN is largest.
	const size = 1<<63 - 1
	var (
		next             int // in the row's values
		inverse          = 1 / l.step
		largest, deviant uint64
		sum              int64
		low              int16
	)
	for k, origin := range l.origin {
		var v float64
		if next < len(row.Values) && columnAt(row, next) == k {
			v, next = row.Values[next], next+1
		}
		exact := (v - origin) * inverse
		rounded := exact + rounder
		largest, deviant = max(largest, math.Float64bits(exact)&size), max(deviant, math.Float64bits(rounded-rounder-exact)&size)
		q := int16(math.Float64bits(rounded))
		if sum += int64(q) * int64(q); k%2 == 0 {
			low, q = q, 0
		}
		if dst != nil {
			dst[k/2] = simd.Pair(low, q)
		}
	}
	reach := math.Float64frombits(largest)
	return float64(sum), next == len(row.Values) && reach <= simd.MaxPaired && math.Float64frombits(deviant) <= latticeSlack*max(reach, 1)
}

// Lattice returns an arithmetic that stands in for [Geometry.Single] on the rows
// that it [Space.Holds], or nil. Those include the rows that were measured.
func (g *Geometry) Lattice() *Space[float32] {
	s, _ := g.Single()
	if g.lattice == nil || s == nil || !s.expanded {
		return nil
	}
	unit := g.lattice.step * g.scale
	s.lattice, s.metric, s.expanded, s.columns = g.lattice, simd.Paired, false, g.lattice.width()
	s.passes = s.passes.after(unit * unit)
	return s
}

// Holds reports whether s can take the row.
func (s *Space[T]) Holds(row rows.Row) bool {
	if s.lattice == nil {
		return true
	}
	_, on := s.lattice.snap(nil, row)
	return on
}
