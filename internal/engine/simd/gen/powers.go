package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These must equal simd's powerGroup and the length of its powerSeries.
const powerGroup, powerTerms = 4, 6

// powers emits a simd.powersFunc. Dot products, their powers and the sums never leave the registers.
func (t target) powers() {
	const width = 2
	t.begin("powers", "func(dst []float64, panel, groups []T, columns int, factor float64)")
	dst := base("dst")
	panel := base("panel")
	rowBytes := t.bytes("columns")
	pastGroups := GP64()
	LEAQ(t.at(base("groups"), length("groups"), 0), pastGroups)

	loop("lane", length("dst"), width*t.lanes(), func(lane reg.Register) {
		sums := []vec{t.zero(), t.zero()}
		group := base("groups")
		Label("group")
		for _, dots := range t.groupDots(panel, group, width) {
			t.addPowers(sums, dots, Mem{Base: group})
			ADDQ(U8(powerTerms*t.element), group)
		}
		CMPQ(group, pastGroups)
		JB(LabelRef("group"))
		t.addWidened(sums, dst, lane)
		t.advancePanel(panel, lane, rowBytes, width)
	})
	end()
}

// groupDots returns the dot products of each row of a group with some of a panel's. It moves past the coordinates.
func (t target) groupDots(panel, group reg.Register, width int) [][]vec {
	dots := make([][]vec, powerGroup)
	for r := range dots {
		for range width {
			dots[r] = append(dots[r], t.zero())
		}
	}
	cursor, left := clone(panel), integer("columns")
	Label("column")
	x := t.vecs(width)
	for v := range x {
		t.move(Mem{Base: cursor, Disp: v * t.vector}, x[v])
	}
	for r := range dots {
		y := t.broadcast(Mem{Base: group, Disp: r * t.element})
		for v := range x {
			t.addProduct(x[v], y, dots[r][v])
		}
	}
	ADDQ(U32(strip*t.element), cursor)
	ADDQ(U8(powerGroup*t.element), group)
	DECQ(left)
	JG(LabelRef("column"))
	return dots
}

// addPowers adds 2^n * series(f) to the sums, where n is the nearest integer to a dot product and f the rest.
func (t target) addPowers(sums, f []vec, series Mem) {
	const mantissa, bias = 23, 127
	Comment("Adding 1.5 * 2^mantissa rounds, and leaves n + bias in the low bits.")
	power, rounder := t.vecs(len(f)), t.constant(math.Ldexp(1.5, mantissa)+bias)
	for v := range f {
		n := t.vec()
		t.add(rounder, f[v], power[v])
		t.sub(rounder, power[v], n)
		t.sub(n, f[v], f[v])
		VPSLLD(U8(mantissa), power[v], power[v])
	}
	p := make([]vec, len(f))
	for v := range p {
		p[v] = t.broadcast(series)
	}
	for k := 1; k < powerTerms; k++ {
		c := t.broadcast(series.Offset(k * t.element))
		for v := range f {
			t.horner(c, f[v], p[v])
		}
	}
	for v, sum := range sums {
		t.addProduct(power[v], p[v], sum)
	}
}

// addWidened adds the argument factor times some float32 sums to dst, from element i.
func (t target) addWidened(sums []vec, dst, i reg.Register) {
	wide := target{vector: t.vector, element: 8}
	factor := wide.parameter("factor")
	for v, sum := range sums {
		var halves [2]Op
		if t.avx512() {
			halves = [2]Op{sum.AsY(), YMM()}
			VEXTRACTF64X4(U8(1), sum, halves[1])
		} else {
			halves = [2]Op{sum.AsX(), XMM()}
			VEXTRACTF128(U8(1), sum, halves[1])
		}
		for h, half := range halves {
			total := wide.vec()
			VCVTPS2PD(half, total)
			wide.horner(wide.at(dst, i, 2*v+h), factor, total)
			wide.move(total, wide.at(dst, i, 2*v+h))
		}
	}
}
