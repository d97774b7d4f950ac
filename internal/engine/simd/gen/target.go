package main

import (
	"fmt"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A target is one instruction set at one precision.
type target struct {
	name    string
	vector  int // bytes in a register
	element int // bytes in a number
	group   int // sources that share one pass over a panel
}

type vec = reg.VecVirtual

func (t target) single() bool { return t.element == 4 }
func (t target) avx512() bool { return t.vector == 64 }
func (t target) lanes() int   { return t.vector / t.element }

// unroll is the number of registers that a loop handles at once.
func (t target) unroll() int { return min(4, strip/t.lanes()) }

func (t target) number() string { return pick(t, "float32", "float64") }
func (t target) suffix() string { return t.name + pick(t, "Single", "Double") }

// pick returns the choice for t's precision.
func pick[F any](t target, single, double F) F {
	if t.single() {
		return single
	}
	return double
}

// begin opens a function. T in the signature stands for t's number type.
func (t target) begin(name, signature string) {
	TEXT(name+t.suffix(), NOSPLIT, strings.ReplaceAll(signature, "T", t.number()))
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (t target) vec() vec {
	if t.avx512() {
		return ZMM()
	}
	return YMM()
}

func (t target) vecs(n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = t.vec()
	}
	return v
}

// The arithmetic takes its operands in the Go assembler's order, with the
// destination last: sub(a, b, dst) is dst = b - a. Where either operand of min
// or max is NaN, the result is the first.

func (t target) move(ops ...Op) { pick(t, VMOVUPS, VMOVUPD)(ops...) }
func (t target) add(ops ...Op)  { pick(t, VADDPS, VADDPD)(ops...) }
func (t target) sub(ops ...Op)  { pick(t, VSUBPS, VSUBPD)(ops...) }
func (t target) mul(ops ...Op)  { pick(t, VMULPS, VMULPD)(ops...) }
func (t target) div(ops ...Op)  { pick(t, VDIVPS, VDIVPD)(ops...) }
func (t target) min(ops ...Op)  { pick(t, VMINPS, VMINPD)(ops...) }
func (t target) max(ops ...Op)  { pick(t, VMAXPS, VMAXPD)(ops...) }

// addProduct is dst += a*b.
func (t target) addProduct(a, b, dst Op) { pick(t, VFMADD231PS, VFMADD231PD)(a, b, dst) }

// horner is dst = dst*x + c.
func (t target) horner(c, x, dst Op) { pick(t, VFMADD213PS, VFMADD213PD)(c, x, dst) }

// broadcast fills a new register with the number at m.
func (t target) broadcast(m Mem) vec {
	v := t.vec()
	pick(t, VBROADCASTSS, VBROADCASTSD)(m, v)
	return v
}

// parameter fills a new register with the named scalar argument.
func (t target) parameter(name string) vec { return t.broadcast(address(name)) }

// address is where the named scalar argument lies.
func address(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

// constant fills a new register with x.
func (t target) constant(x float64) vec {
	if t.single() {
		return t.broadcast(literal(uint64(math.Float32bits(float32(x))), 1))
	}
	return t.broadcast(literal(math.Float64bits(x), 1))
}

var literals = map[string]Mem{}

// literal returns the address of read-only memory that holds word, count times over.
func literal(word uint64, count int) Mem {
	name := fmt.Sprintf("bits%xx%d", word, count)
	m, ok := literals[name]
	if !ok {
		m = GLOBL(name, RODATA|NOPTR)
		for i := range count {
			DATA(8*i, U64(word))
		}
		literals[name] = m
	}
	return m
}

func (t target) zero() vec {
	v := t.vec()
	VXORPS(v, v, v)
	return v
}

// reduce folds the lanes of v with op, which is t.min or t.max, into the named result.
func (t target) reduce(op func(...Op), v vec, result string) {
	if t.avx512() {
		half := YMM()
		VEXTRACTF64X4(U8(1), v, half)
		op(half, v.AsY(), v.AsY())
	}
	x, other := v.AsX(), XMM()
	VEXTRACTF128(U8(1), v.AsY(), other)
	op(other, x, x)
	VPERMILPD(U8(1), x, other)
	op(other, x, x)
	if t.single() {
		VMOVSHDUP(x, other)
		op(other, x, x)
	}
	r, err := Return(result).Resolve()
	if err != nil {
		panic(err)
	}
	pick(t, VMOVSS, VMOVSD)(x, r.Addr)
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// loop emits "for i := 0; i < n; i += step { body(i) }".
func loop(name string, n reg.Register, step int, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	TESTQ(n, n)
	JLE(LabelRef(name + "Done"))
	Label(name)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, n)
	JL(LabelRef(name))
	Label(name + "Done")
}

// at addresses the vector that lies v registers past element i of an array.
func (t target) at(array, i reg.Register, v int) Mem {
	return Mem{Base: array, Index: i, Scale: uint8(t.element), Disp: v * t.vector}
}
