package simd

import (
	"math"
	"slices"
)

const (
	// MostPower bounds the size of the dot products of [Ops.AddPowers], so that float32 holds their sums.
	MostPower = 120

	// powerGroup rows are taken at once. Each group holds their coordinates column by column, and
	// then the series of each, times its weight.
	powerGroup = 4
	// After so many groups, the float32 sums are added to the float64 ones.
	groupsInSum = 8
)

// powerSeries is the minimax fit of 2^f for |f| <= 1/2, from the highest power down. Its relative error is 1.1e-7.
var powerSeries = [...]float64{0.00132647273, 0.00967151279, 0.0555073374, 0.240222421, 0.693146978, 1}

// A powersFunc adds factor times the terms of some groups to dst, for each row of a panel.
type powersFunc[T Float] func(dst []float64, panel, groups []T, columns int, factor float64)

// Powers is the function sum_j w_j 2^(x . y_j) of a row x. The zero value is empty.
type Powers[T Float] struct {
	groups  []T
	columns int
	factor  float64 // by which the weights were divided, as float32 may lack their range
}

func (p *Powers[T]) groupSize() int { return powerGroup * (p.columns + len(powerSeries)) }

// Set takes the weights w, and row(j) times the scale for y_j. It uses each row before it asks for the next.
func (p *Powers[T]) Set(weights []float64, row func(j int) []T, columns int, scale float64) {
	const smallestNormal = 0x1p-1022
	p.columns = columns
	p.factor = smallestNormal
	for _, w := range weights {
		p.factor = max(p.factor, math.Abs(w))
	}
	size := (len(weights) + powerGroup - 1) / powerGroup * p.groupSize()
	p.groups = slices.Grow(p.groups[:0], size)[:size]
	clear(p.groups[max(size-p.groupSize(), 0):])

	for j, w := range weights {
		group, place := p.groups[j/powerGroup*p.groupSize():], j%powerGroup
		for k, y := range row(j) {
			group[k*powerGroup+place] = T(scale * float64(y))
		}
		series := group[columns*powerGroup+place*len(powerSeries):]
		w /= p.factor
		for k, c := range powerSeries {
			series[k] = T(w * c)
		}
	}
}

// AddPowers adds to dst the function's value at each row of a panel, in one pass that
// stores no term. It exists only in float32, and needs at least one column.
func (o *Ops[T]) AddPowers(dst []float64, panel []T, p *Powers[T]) {
	if len(panel) < len(dst)*p.columns || len(dst)%Strip != 0 {
		panic("simd: mismatched shapes")
	}
	for groups := range slices.Chunk(p.groups, groupsInSum*p.groupSize()) {
		o.powers(dst, panel, groups, p.columns, p.factor)
	}
}

// powers is the twin. With n the nearest integer to a dot product and f the rest, a term is 2^n * series(f).
func powers[T Float](dst []float64, panel, groups []T, columns int, factor float64) {
	for i := range dst {
		x := panel[PanelIndex(i, columns):]
		var sum T
		for group := range slices.Chunk(groups, powerGroup*(columns+len(powerSeries))) {
			for place := range powerGroup {
				var dot, term T
				for k := range columns {
					dot += x[k*Strip] * group[k*powerGroup+place]
				}
				n := math.RoundToEven(float64(dot))
				for _, c := range group[columns*powerGroup+place*len(powerSeries):][:len(powerSeries)] {
					term = term*(dot-T(n)) + c
				}
				sum += term * T(math.Ldexp(1, int(n)))
			}
		}
		dst[i] += factor * float64(sum)
	}
}
