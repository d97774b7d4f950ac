package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (t target) stream() {
	t.begin("stream", "func(dst, src []T)")
	dst, src := base("dst"), base("src")
	loop("next", length("dst"), t.unroll()*t.lanes(), func(i reg.Register) {
		for v := range t.unroll() {
			x := t.vec()
			t.move(t.at(src, i, v), x)
			VMOVNTPS(x, t.at(dst, i, v))
		}
	})
	end()
}

func fence() {
	TEXT("fence", NOSPLIT, "func()")
	SFENCE()
	RET()
}

// accumulate keeps a strip of float64 sums in registers across all columns.
func (t target) accumulate() {
	t.begin("accumulate", "func(dst []float64, columns [][]T, weights []float64)")
	wide := target{vector: t.vector, element: 8}
	dst := base("dst")
	weights := base("weights")
	count := length("columns")
	loop("strip", length("dst"), strip, func(i reg.Register) {
		sums := wide.vecs(strip / wide.lanes())
		for v, sum := range sums {
			wide.move(wide.at(dst, i, v), sum)
		}
		header := base("columns")
		loop("column", count, 1, func(j reg.Register) {
			column := GP64()
			MOVQ(Mem{Base: header}, column)
			w := wide.broadcast(wide.at(weights, j, 0))
			for v, sum := range sums {
				var k Op = t.at(column, i, 0).Offset(v * wide.lanes() * t.element)
				if t.single() {
					widened := wide.vec()
					VCVTPS2PD(k, widened)
					k = widened
				}
				wide.addProduct(k, w, sum)
			}
			ADDQ(U8(sliceHeader), header)
		})
		for v, sum := range sums {
			wide.move(sum, wide.at(dst, i, v))
		}
	})
	end()
}

// chains is the number of running extremes, which hides the latency of max.
const chains = 2

func (t target) shift() {
	t.begin("shift", "func(up, down, a, b []T, step T) (top, bottom T)")
	up := base("up")
	down := base("down")
	a := base("a")
	b := base("b")
	step := t.parameter("step")
	top, bottom := t.copies(t.constant(math.Inf(-1)), chains), t.copies(t.constant(math.Inf(1)), chains)
	loop("next", length("up"), chains*t.lanes(), func(i reg.Register) {
		for v := range chains {
			change, moved := t.vec(), t.vec()
			t.move(t.at(b, i, v), change)
			t.sub(t.at(a, i, v), change, change)
			t.mul(step, change, change)
			t.add(t.at(up, i, v), change, moved)
			t.move(moved, t.at(up, i, v))
			t.max(moved, top[v], top[v])
			t.add(t.at(down, i, v), change, moved)
			t.move(moved, t.at(down, i, v))
			t.min(moved, bottom[v], bottom[v])
		}
	})
	t.max(top[1], top[0], top[0])
	t.min(bottom[1], bottom[0], bottom[0])
	t.reduce(t.max, top[0], "top")
	t.reduce(t.min, bottom[0], "bottom")
	end()
}

func (t target) gains() {
	t.begin("gains", "func(dst, down, diagonal, row []T, top, self, floor T) (best T)")
	dst := base("dst")
	down := base("down")
	diagonal := base("diagonal")
	row := base("row")
	top := t.parameter("top")
	self := t.parameter("self")
	floor := t.parameter("floor")
	minusTwo, zero := t.constant(-2), t.zero()
	best := t.copies(zero, chains)
	loop("next", length("dst"), chains*t.lanes(), func(i reg.Register) {
		for v := range chains {
			gain, curvature := t.vec(), t.vec()
			t.sub(t.at(down, i, v), top, gain)
			t.max(zero, gain, gain)
			t.mul(gain, gain, gain)
			t.add(t.at(diagonal, i, v), self, curvature)
			t.addProduct(t.at(row, i, v), minusTwo, curvature)
			t.max(floor, curvature, curvature)
			t.div(curvature, gain, gain)
			t.move(gain, t.at(dst, i, v))
			t.max(gain, best[v], best[v])
		}
	})
	t.max(best[1], best[0], best[0])
	t.reduce(t.max, best[0], "best")
	end()
}

func (t target) find() {
	t.begin("find", "func(x []T, value T) (index int)")
	const equal = 0
	x, value := base("x"), t.parameter("value")
	compare := pick(t, VCMPPS, VCMPPD)
	loop("next", length("x"), t.lanes(), func(i reg.Register) {
		hits := GP64()
		if t.avx512() {
			mask := K()
			compare(U8(equal), t.at(x, i, 0), value, mask)
			KMOVW(mask, hits.As32())
		} else {
			mask := t.vec()
			compare(U8(equal), t.at(x, i, 0), value, mask)
			pick(t, VMOVMSKPS, VMOVMSKPD)(mask, hits.As32())
		}
		TESTL(hits.As32(), hits.As32())
		JZ(LabelRef("miss"))
		BSFL(hits.As32(), hits.As32())
		ADDQ(i, hits)
		Store(hits, Return("index"))
		end()
		Label("miss")
	})
	none := GP64()
	MOVQ(I32(-1), none)
	Store(none, Return("index"))
	end()
}
