package main

import (
	"fmt"
	"math"
)

// An opcode is a vector instruction that Go's assembler cannot name. It is emitted
// as a WORD, with a comment in Arm's syntax. As there, destinations come first here.
type opcode struct {
	mnemonic string
	bits     uint32 // for four float32, with all registers 0
}

var (
	fadd  = opcode{"fadd", 0x4e20d400}
	faddp = opcode{"faddp", 0x6e20d400} // the sums of neighbouring lanes, of n and then of m
	fsub  = opcode{"fsub", 0x4ea0d400}
	fmul  = opcode{"fmul", 0x6e20dc00}
	fdiv  = opcode{"fdiv", 0x6e20fc00}
	fmla  = opcode{"fmla", 0x4e20cc00}  // d += n*m
	fabd  = opcode{"fabd", 0x6ea0d400}  // |n - m|
	fcmeq = opcode{"fcmeq", 0x4e20e400} // all ones where n == m

	// Of a number and NaN, these give NaN.
	fmax = opcode{"fmax", 0x4e20f400}
	fmin = opcode{"fmin", 0x4ea0f400}

	// These give the number. Those in p compare neighbouring lanes.
	fmaxnm  = opcode{"fmaxnm", 0x4e20c400}
	fminnm  = opcode{"fminnm", 0x4ea0c400}
	fmaxnmp = opcode{"fmaxnmp", 0x6e20c400}
	fminnmp = opcode{"fminnmp", 0x6ea0c400}
)

// word emits an instruction. Its register fields lie at the same bits in all of them.
func (r *routine) word(bits uint32, d, n, m vec, assembly string) {
	r.emit("WORD $0x%08x // %s", bits|uint32(m)<<16|uint32(n)<<5|uint32(d), assembly)
}

// sizeBit turns an instruction for float32 into that for p.
func (p precision) sizeBit() uint32 { return pick[uint32](p, 0, 1<<22) }

// arm and plan9 name all lanes of v, in Arm's syntax and in Go's.
func (p precision) arm(v vec) string   { return fmt.Sprintf("v%d.%s", v, pick(p, "4s", "2d")) }
func (p precision) plan9(v vec) string { return fmt.Sprintf("V%d.%s", v, pick(p, "S4", "D2")) }

// letter is the suffix of scalar instructions and of single lanes.
func (p precision) letter() string { return pick(p, "S", "D") }

// op is d = n o m.
func (r *routine) op(o opcode, d, n, m vec) {
	r.word(o.bits|r.sizeBit(), d, n, m, fmt.Sprintf("%s %s, %s, %s", o.mnemonic, r.arm(d), r.arm(n), r.arm(m)))
}

// each is d[v] = n[v] o m[v].
func (r *routine) each(o opcode, d, n, m []vec) {
	for v := range d {
		r.op(o, d[v], n[v], m[v])
	}
}

// apply is x[v] = x[v] o m.
func (r *routine) apply(o opcode, x []vec, m vec) {
	for _, v := range x {
		r.op(o, v, v, m)
	}
}

// addMultiple is d += n * m[0], in precision p.
func (r *routine) addMultiple(p precision, d, n, m vec) {
	r.word(0x4f801000|p.sizeBit(), d, n, m,
		fmt.Sprintf("fmla %s, %s, v%d.%s[0]", p.arm(d), p.arm(n), m, pick(p, "s", "d")))
}

func (r *routine) root(d, n vec) {
	r.word(0x6ea1f800|r.sizeBit(), d, n, 0, fmt.Sprintf("fsqrt %s, %s", r.arm(d), r.arm(n)))
}

// widen turns the four float32 of n into float64.
func (r *routine) widen(low, high, n vec) {
	r.word(0x0e617800, low, n, 0, fmt.Sprintf("fcvtl v%d.2d, v%d.2s", low, n))
	r.word(0x4e617800, high, n, 0, fmt.Sprintf("fcvtl2 v%d.2d, v%d.4s", high, n))
}

// anySet makes d nonzero if any bit of n is set. It overwrites n.
func (r *routine) anySet(d gpr, n vec) {
	r.word(0x6ea0a400, n, n, n, fmt.Sprintf("umaxp v%d.4s, v%[1]d.4s, v%[1]d.4s", n))
	r.emit("FMOVD F%d, %v", n, d)
}

func (r *routine) move(d, n vec) { r.emit("VMOV V%d.B16, V%d.B16", n, d) }

// fill copies n to all of d.
func (r *routine) fill(d []vec, n vec) {
	for _, v := range d {
		r.move(v, n)
	}
}

func (r *routine) zero(d ...vec) {
	for _, v := range d {
		r.emit("VMOVI $0, V%d.B16", v)
	}
}

// load fills an even number of registers from memory at p, and store is the reverse.
func (r *routine) load(x []vec, p gpr) { r.loadAt(x, p, 0) }

func (r *routine) loadAt(x []vec, p gpr, offset int) {
	for v := 0; v < len(x); v += 2 {
		r.emit("FLDPQ %d(%v), (F%d, F%d)", offset+v*vectorBytes, p, x[v], x[v+1])
	}
}

func (r *routine) store(x []vec, p gpr) {
	for v := 0; v < len(x); v += 2 {
		r.emit("FSTPQ (F%d, F%d), %d(%v)", x[v], x[v+1], v*vectorBytes, p)
	}
}

// takeFirst loads the number at p into the first lane of d, and takeAll into every
// lane. Both move p past it.
func (r *routine) takeFirst(d vec, p gpr) { r.emit("FMOV%s.P %d(%v), F%d", r.letter(), r.size(), p, d) }
func (r *routine) takeAll(d vec, p gpr)   { r.emit("VLD1R.P %d(%v), [%s]", r.size(), p, r.plan9(d)) }

// parameter fills a new register with the named scalar argument.
func (r *routine) parameter(name string) vec {
	v := r.vec()
	r.emit("FMOV%s %s, F%d", r.letter(), r.slot(name), v)
	r.emit("VDUP V%d.%s[0], %s", v, r.letter(), r.plan9(v))
	return v
}

// constant fills a new register with x.
func (r *routine) constant(x float64) vec {
	v, g := r.vec(), r.gpr()
	r.emit("MOVD $%#x, %v // %g", pick(r.precision, uint64(math.Float32bits(float32(x))), math.Float64bits(x)), g, x)
	r.emit("VDUP %v, %s", g, r.plan9(v))
	r.gprs--
	return v
}

// reduce folds all lanes of x into the named result, with an opcode that compares neighbours.
func (r *routine) reduce(o opcode, x []vec, result string) {
	for _, v := range x[1:] {
		r.op(o, x[0], x[0], v)
	}
	for n := r.lanes(); n > 1; n /= 2 {
		r.op(o, x[0], x[0], x[0])
	}
	r.emit("FMOV%s F%d, %s", r.letter(), x[0], r.slot(result))
}
