package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A metric adds one coordinate's term to sum. Its x may be in memory.
type metric struct {
	name string
	term func(t target, x Op, y, sum vec)
	// whole says that the sums are int32, and count -2 times.
	whole bool
}

// paired takes each float32 for two int16. In AVX-512 it needs VNNI.
var paired = metric{name: "paired", whole: true, term: func(t target, x Op, y, sum vec) {
	if t.avx512() {
		VPDPWSSD(x, y, sum)
		return
	}
	products := t.vec()
	VPMADDWD(x, y, products)
	VPADDD(products, sum, sum)
}}

var dot = metric{name: "dot", term: func(t target, x Op, y, sum vec) { t.addProduct(x, y, sum) }}

var metrics = []metric{
	dot,
	{name: "squared", term: func(t target, x Op, y, sum vec) {
		d := t.vec()
		t.sub(x, y, d)
		t.addProduct(d, d, sum)
	}},
	{name: "absolute", term: func(t target, x Op, y, sum vec) {
		// The mask stays in memory because AVX2 has no register to spare.
		mask := literal(pick[uint64](t, 0x7fffffff7fffffff, 0x7fffffffffffffff), 8)
		d := t.vec()
		t.sub(x, y, d)
		VANDPS(mask, d, d)
		t.add(d, sum, sum)
	}},
}

// pairwise emits a simd.tileFunc that holds rows x width sums in registers.
func (t target) pairwise(m metric, shape string, rows, width int) {
	t.begin(m.name+shape, "func(dst, start *T, startStride int, offset, panel, src *T, lanes, columns, depth int)")
	panel := integer("panel")
	lanes := integer("lanes")
	depth := integer("depth")
	srcStride := t.bytes("columns")
	stripBytes := strip * t.element

	loop("lane", lanes, width*t.lanes(), func(lane reg.Register) {
		sums := make([][]vec, rows)
		for r := range sums {
			for range width {
				sums[r] = append(sums[r], t.zero())
			}
		}

		// One pointer reaches three source rows, through a scaled index.
		sources := []reg.Register{integer("src")}
		for len(sources)*3 < rows {
			next := GP64()
			LEAQ(Mem{Base: sources[len(sources)-1], Index: srcStride, Scale: 2}, next)
			ADDQ(srcStride, next)
			sources = append(sources, next)
		}
		cursor := clone(panel)
		columns := func(n int) {
			for k := range n {
				x := t.vecs(width)
				for v := range x {
					t.move(Mem{Base: cursor, Disp: k*stripBytes + v*t.vector}, x[v])
				}
				for r := range sums {
					address := Mem{Base: sources[r/3], Disp: k * t.element}
					if r%3 > 0 {
						address = address.Idx(srcStride, uint8(r%3))
					}
					y := t.broadcast(address)
					for v := range x {
						m.term(t, x[v], y, sums[r][v])
					}
				}
			}
			ADDQ(U32(n*stripBytes), cursor)
			for _, s := range sources {
				ADDQ(U8(n*t.element), s)
			}
		}
		Comment("Two columns at a time, and then an odd one.")
		left := clone(depth)
		JMP(LabelRef("test"))
		Label("two")
		columns(2)
		Label("test")
		SUBQ(U8(2), left)
		JGE(LabelRef("two"))
		TESTQ(U32(1), left)
		JZ(LabelRef("even"))
		columns(1)
		Label("even")
		if m.whole {
			minusTwo := t.constant(-2)
			for _, sum := range slices.Concat(sums...) {
				VCVTDQ2PS(sum, sum)
				t.mul(minusTwo, sum, sum)
			}
		}
		t.storeSums(sums, lane)
		t.advancePanel(panel, lane, srcStride, width)
	})
	end()
}

// advancePanel moves a panel's pointer from a lane to that which is width registers further on.
func (t target) advancePanel(panel, lane, rowBytes reg.Register, width int) {
	Comment("At the end of a strip, skip its other columns.")
	ADDQ(U32(width*t.vector), panel)
	next := GP64()
	LEAQ(Mem{Base: lane, Disp: width * t.lanes()}, next)
	TESTQ(U32(strip-1), next)
	JNZ(LabelRef("sameStrip"))
	IMUL3Q(U32(strip), rowBytes, next)
	LEAQ(Mem{Base: panel, Index: next, Scale: 1, Disp: -strip * t.element}, panel)
	Label("sameStrip")
}

// storeSums emits dst[r][lane] = sums[r] + (start[r][lane] + offset[r]).
func (t target) storeSums(sums [][]vec, lane reg.Register) {
	dst := integer("dst")
	start := integer("start")
	offset := integer("offset")
	dstStride, startStride := t.bytes("lanes"), t.bytes("startStride")
	for r, row := range sums {
		o := t.broadcast(Mem{Base: offset, Disp: r * t.element})
		for v, sum := range row {
			s := t.vec()
			t.add(t.at(start, lane, v), o, s)
			t.add(s, sum, sum)
			t.move(sum, t.at(dst, lane, v))
		}
		if r < len(sums)-1 {
			ADDQ(dstStride, dst)
			ADDQ(startStride, start)
		}
	}
}

// bytes loads the named count of elements as a count of bytes.
func (t target) bytes(name string) reg.Register {
	n := integer(name)
	SHLQ(U8(pick(t, 2, 3)), n)
	return n
}
