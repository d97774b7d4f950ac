package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These must equal their namesakes in simd.
const dotStep, dotGroup = 16, 3

const sliceHeader = 24 // bytes

// dotRows is as many rows as leave a register for each sum of a group, and four more.
func (t target) dotRows() int { return t.vector / 8 }

// dots emits a simd.dotsFunc for groups of so many sources. The lanes of a register
// are partial sums of one product.
func (t target) dots(m metric, shape string, group int) {
	t.begin(m.name+"Dots"+shape, "func(dst *T, lanes int, rows, ahead, sources *[]T, groups, from, to int, factor T)")

	Comment("Each pointer is to the end of its vector, and the index rises to 0.")
	endOf := func(header Mem) reg.Register {
		p := t.bytes("to")
		ADDQ(header, p)
		return p
	}
	endsOf := func(headers reg.Register, n int) []reg.Register {
		ends := make([]reg.Register, n)
		for i := range ends {
			ends[i] = endOf(Mem{Base: headers, Disp: i * sliceHeader})
		}
		return ends
	}
	rows := endsOf(integer("rows"), t.dotRows())

	// With eight rows, no general register is left for these.
	dst := local("dst")
	sources := local("sources")
	groups := local("groups")

	Label("group")
	turn := load(groups)
	ANDQ(U8(t.dotRows()-1), turn)
	IMUL3Q(U8(sliceHeader), turn, turn)
	ahead := endOf(Mem{Base: integer("ahead"), Index: turn, Scale: 1})
	ends := endsOf(load(sources), group)
	sums := make([][]vec, group)
	for j := range sums {
		for range rows {
			sums[j] = append(sums[j], t.zero())
		}
	}

	k := integer("from")
	SUBQ(address("to"), k)
	Label("step")
	PREFETCHT1(t.at(ahead, k, 0))
	for v := range dotStep / t.lanes() {
		t.dotTerms(m, sums, rows, ends, func(end reg.Register) Mem { return t.at(end, k, v) })
	}
	ADDQ(U8(dotStep), k)
	JL(LabelRef("step"))

	out, stride := load(dst), t.bytes("lanes")
	for _, line := range sums {
		for quad, four := range slices.Collect(slices.Chunk(line, 4)) {
			t.addTotals(m, four, Mem{Base: out, Disp: quad * 4 * t.element})
		}
		ADDQ(stride, out)
	}
	MOVQ(out, dst)
	ADDQ(U8(group*sliceHeader), sources)
	DECQ(groups)
	JG(LabelRef("group"))
	end()
}

// dotTerms adds one register of each row times one of each source to their sums.
func (t target) dotTerms(m metric, sums [][]vec, rows, sources []reg.Register, at func(reg.Register) Mem) {
	// Without VNNI, a product of pairs needs a register, which the last source gives up.
	inTwoSteps := m.whole && !t.avx512()
	y := make([]Op, len(sources))
	for j, source := range sources {
		y[j] = at(source)
		if !inTwoSteps || j < dotGroup-1 {
			y[j] = t.vec()
			t.move(at(source), y[j])
		}
	}
	for i, row := range rows {
		x := t.vec()
		t.move(at(row), x)
		for j := range y {
			m.term(t, y[j], x, sums[j][i])
		}
	}
}

// addTotals adds the factor times the total of each of four registers to the four numbers at dst.
// It adds each register's lanes in the same order.
func (t target) addTotals(m metric, sums []vec, dst Mem) {
	if m.whole {
		for _, sum := range sums {
			VCVTDQ2PS(sum, sum)
		}
	}
	merge := func(low, high func(...Op), a, b vec) vec {
		merged := t.vec()
		low(b, a, merged)
		high(b, a, a)
		t.add(a, merged, merged)
		return merged
	}
	first := merge(VUNPCKLPS, VUNPCKHPS, sums[0], sums[1])
	second := merge(VUNPCKLPS, VUNPCKHPS, sums[2], sums[3])
	totals := merge(VUNPCKLPD, VUNPCKHPD, first, second)

	half := t.vec()
	if t.avx512() {
		VEXTRACTF64X4(U8(1), totals, half.AsY())
		t.add(half.AsY(), totals.AsY(), totals.AsY())
		VEXTRACTF32X4(U8(1), totals.AsY(), half.AsX())
	} else {
		VEXTRACTF128(U8(1), totals, half.AsX())
	}
	t.add(half.AsX(), totals.AsX(), totals.AsX())
	t.horner(dst, t.parameter("factor").AsX(), totals.AsX())
	t.move(totals.AsX(), dst)
}

// local copies the named argument to the stack.
func local(name string) Mem {
	m := AllocLocal(8)
	MOVQ(integer(name), m)
	return m
}

func load(m Mem) reg.Register {
	r := GP64()
	MOVQ(m, r)
	return r
}
