package main

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

// A precision is the number of bytes in a number.
type precision int

const (
	single precision = 4
	double precision = 8

	vectorBytes = 16
	wordBytes   = 8
)

// pick returns the choice for precision p.
func pick[F any](p precision, ifSingle, ifDouble F) F {
	if p == single {
		return ifSingle
	}
	return ifDouble
}

func (p precision) size() int      { return int(p) }
func (p precision) lanes() int     { return vectorBytes / p.size() }
func (p precision) number() string { return pick(p, "float32", "float64") }
func (p precision) suffix() string { return "NEON" + pick(p, "Single", "Double") }

// A routine is one function, while it is written. It never reuses a register
// unasked, and panics when there is none left.
type routine struct {
	precision
	field           string // where a simd.Ops holds it
	name, signature string
	offsets         map[string]int // of the arguments and results
	gprs, vectors   int            // how many are taken
	text            strings.Builder
}

// begin opens the function for a field of simd.Ops. T in the signature stands for p's number type.
func begin(p precision, field, signature string) *routine {
	return beginNamed(p, field, field, signature)
}

func beginNamed(p precision, field, name, signature string) *routine {
	r := &routine{
		precision: p,
		field:     field,
		name:      strings.ToLower(name[:1]) + name[1:] + p.suffix(),
		signature: strings.ReplaceAll(signature, "T", p.number()),
	}
	var size int
	r.offsets, size = frame(r.signature)
	fmt.Fprintf(&r.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", r.name, r.signature, size)
	return r
}

// frame lays out a signature's arguments and results as Go passes them to assembly.
func frame(signature string) (offsets map[string]int, size int) {
	parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func"+signature)
	if err != nil {
		panic(err)
	}
	f, sizes := parsed.Type.(*types.Signature), types.SizesFor("gc", "arm64")
	align := func(to int) { size = (size + to - 1) / to * to }
	offsets = map[string]int{}
	for _, list := range []*types.Tuple{f.Params(), f.Results()} {
		if list.Len() > 0 {
			align(wordBytes)
		}
		for v := range list.Variables() {
			align(int(sizes.Alignof(v.Type())))
			offsets[v.Name()] = size
			if _, ok := v.Type().(*types.Slice); ok {
				offsets[v.Name()+"_base"], offsets[v.Name()+"_len"] = size, size+wordBytes
			}
			size += int(sizes.Sizeof(v.Type()))
		}
	}
	return offsets, size
}

// slot is the address of the named argument or result.
func (r *routine) slot(name string) string {
	offset, ok := r.offsets[name]
	if !ok {
		panic(r.name + " has no " + name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

func (r *routine) emit(format string, args ...any) { fmt.Fprintf(&r.text, "\t"+format+"\n", args...) }
func (r *routine) comment(text string)             { r.text.WriteString("\n\t// " + text + "\n") }
func (r *routine) label(name string)               { r.text.WriteString("\n" + name + ":\n") }

func (r *routine) end() *routine {
	r.emit("RET")
	return r
}

// A gpr is a general register, and a vec a vector register.
type (
	gpr int
	vec int
)

func (g gpr) String() string { return fmt.Sprintf("R%d", int(g)) }

// usable leaves out R16 and R17 (the linker's), R18 (the system's), R27 (the
// assembler's), R28 (the goroutine), R29 (the frame) and R30 (the return address).
var usable = []gpr{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26}

func (r *routine) gpr() gpr {
	r.gprs++
	if r.gprs > len(usable) {
		panic(r.name + " is out of general registers")
	}
	return usable[r.gprs-1]
}

func (r *routine) vec() vec {
	r.vectors++
	if r.vectors > 32 {
		panic(r.name + " is out of vector registers")
	}
	return vec(r.vectors - 1)
}

func (r *routine) vecs(n int) []vec {
	v := make([]vec, n)
	for i := range v {
		v[i] = r.vec()
	}
	return v
}

// integer loads the named argument into a new register.
func (r *routine) integer(name string) gpr {
	g := r.gpr()
	r.emit("MOVD %s, %v", r.slot(name), g)
	return g
}

func (r *routine) base(name string) gpr   { return r.integer(name + "_base") }
func (r *routine) length(name string) gpr { return r.integer(name + "_len") }

// bytes loads the named count of numbers as a count of bytes.
func (r *routine) bytes(name string) gpr {
	n := r.integer(name)
	r.emit("LSL $%d, %v", pick(r.precision, 2, 3), n)
	return n
}

func (r *routine) clone(g gpr) gpr {
	c := r.gpr()
	r.emit("MOVD %v, %v", g, c)
	return c
}

func (r *routine) advance(bytes int, pointers ...gpr) {
	for _, p := range pointers {
		r.emit("ADD $%d, %v", bytes, p)
	}
}

// loop emits "for ; n > 0; n -= step { body() }", for an n that is not negative.
func (r *routine) loop(name string, n gpr, step int, body func()) {
	r.emit("CBZ %v, %sDone", n, name)
	r.label(name)
	body()
	r.emit("SUBS $%d, %v", step, n)
	r.emit("BGT %s", name)
	r.label(name + "Done")
}

// sweep emits a loop over the named slice, width registers at a time, which moves
// the pointers along.
func (r *routine) sweep(slice string, width int, pointers []gpr, body func()) {
	r.loop("next", r.length(slice), width*r.lanes(), func() {
		body()
		r.advance(width*vectorBytes, pointers...)
	})
}
