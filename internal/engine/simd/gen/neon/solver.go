package main

import (
	"math"
	"slices"
)

// accumulate keeps a strip of float64 sums in registers across all columns.
func accumulate(p precision) *routine {
	r := begin(p, "Accumulate", "(dst []float64, columns [][]T, weights []float64)")
	dst, done := r.base("dst"), r.gpr() // done counts bytes of a column
	sums := r.vecs(strip / double.lanes())
	x := r.vecs(unroll)
	wide := r.vecs(2)
	weight := r.vec()
	r.emit("MOVD ZR, %v", done)
	r.loop("strip", r.length("dst"), strip, func() {
		r.load(sums, dst)
		headers := r.base("columns")
		weights := r.base("weights")
		column := r.gpr()
		r.loop("column", r.length("columns"), 1, func() {
			r.emit("MOVD.P %d(%v), %v", sliceHeader, headers, column)
			r.emit("ADD %v, %v", done, column)
			r.emit("FMOVD.P %d(%v), F%d", double.size(), weights, weight)
			for rest, offset := sums, 0; len(rest) > 0; offset += unroll * vectorBytes {
				r.loadAt(x, column, offset)
				for _, v := range x {
					terms := []vec{v}
					if p == single {
						r.widen(wide[0], wide[1], v)
						terms = wide
					}
					for _, term := range terms {
						r.addMultiple(double, rest[0], term, weight)
						rest = rest[1:]
					}
				}
			}
		})
		r.store(sums, dst)
		r.advance(strip*double.size(), dst)
		r.advance(strip*r.size(), done)
	})
	return r.end()
}

// chains is the number of running extremes, which hides the latency of max.
const chains = 4

// extremes returns new registers, one for each chain, that start at x.
func (r *routine) extremes(x float64) []vec {
	first, rest := r.constant(x), r.vecs(chains-1)
	r.fill(rest, first)
	return append(rest, first)
}

func shift(p precision) *routine {
	r := begin(p, "Shift", "(up, down, a, b []T, step T) (top, bottom T)")
	up := r.base("up")
	down := r.base("down")
	a := r.base("a")
	b := r.base("b")
	step := r.parameter("step")
	top := r.extremes(math.Inf(-1))
	bottom := r.extremes(math.Inf(1))
	r.sweep("up", chains, []gpr{up, down, a, b}, func() {
		change, x := r.vecs(chains), r.vecs(chains)
		r.load(change, b)
		r.load(x, a)
		r.each(fsub, change, change, x)
		r.apply(fmul, change, step)
		side := func(array gpr, extreme opcode, running []vec) {
			r.load(x, array)
			r.each(fadd, x, x, change)
			r.store(x, array)
			r.each(extreme, running, running, x)
		}
		side(up, fmaxnm, top)
		side(down, fminnm, bottom)
	})
	r.reduce(fmaxnmp, top, "top")
	r.reduce(fminnmp, bottom, "bottom")
	return r.end()
}

func gains(p precision) *routine {
	r := begin(p, "Gains", "(dst, down, diagonal, row []T, top, self, floor T) (best T)")
	dst := r.base("dst")
	down := r.base("down")
	diagonal := r.base("diagonal")
	row := r.base("row")
	top := r.parameter("top")
	self := r.parameter("self")
	floor := r.parameter("floor")
	minusTwo := r.constant(-2)
	zero := r.constant(0)
	best := r.extremes(0)
	r.sweep("dst", chains, []gpr{dst, down, diagonal, row}, func() {
		gain := r.vecs(chains)
		curvature := r.vecs(chains)
		x := r.vecs(chains)
		r.load(gain, down)
		r.load(curvature, diagonal)
		r.load(x, row)
		r.each(fsub, gain, slices.Repeat([]vec{top}, chains), gain)
		r.apply(fmaxnm, gain, zero)
		r.each(fmul, gain, gain, gain)
		r.apply(fadd, curvature, self)
		r.each(fmla, curvature, x, slices.Repeat([]vec{minusTwo}, chains))
		r.apply(fmaxnm, curvature, floor)
		r.each(fdiv, gain, gain, curvature)
		r.store(gain, dst)
		r.each(fmaxnm, best, best, gain)
	})
	r.reduce(fmaxnmp, best, "best")
	return r.end()
}

// find tests several registers at once, and goes through the first that hold a match number by number.
func find(p precision) *routine {
	r := begin(p, "Find", "(x []T, value T) (index int)")
	const width = 4
	array := r.base("x")
	index := r.gpr()
	hits := r.gpr()
	value, x := r.parameter("value"), r.vecs(width)
	r.emit("MOVD $-1, %v // the last index that is ruled out", index)
	r.sweep("x", width, []gpr{array}, func() {
		r.load(x, array)
		r.apply(fcmeq, x, value)
		for n := width / 2; n > 0; n /= 2 {
			for v := range n {
				r.emit("VORR V%d.B16, V%d.B16, V%[2]d.B16", x[v+n], x[v])
			}
		}
		r.anySet(hits, x[0])
		r.emit("CBNZ %v, scan", hits)
		r.advance(width*r.lanes(), index)
	})
	r.emit("MOVD $-1, %v", index)
	r.emit("B found")

	r.label("scan")
	r.advance(1, index)
	r.takeFirst(x[0], array)
	r.emit("FCMP%s F%d, F%d", r.letter(), value, x[0])
	r.emit("BNE scan")
	r.label("found")
	r.emit("MOVD %v, %s", index, r.slot("index"))
	return r.end()
}
