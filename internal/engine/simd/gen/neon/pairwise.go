package main

import "fmt"

// A metric adds one coordinate's term to sum. It has d as scratch.
type metric struct {
	name string
	take func(r *routine, y vec, source gpr)
	term func(r *routine, sum, x, y, d vec)
}

var metrics = []metric{
	// A product can read one lane, which spares the vector unit the broadcast.
	{"Dot", (*routine).takeFirst, func(r *routine, sum, x, y, _ vec) { r.addMultiple(r.precision, sum, x, y) }},
	{"Squared", (*routine).takeAll, func(r *routine, sum, x, y, d vec) {
		r.op(fsub, d, x, y)
		r.op(fmla, sum, d, d)
	}},
	{"Absolute", (*routine).takeAll, func(r *routine, sum, x, y, d vec) {
		r.op(fabd, d, x, y)
		r.op(fadd, sum, sum, d)
	}},
}

// pairwise emits a simd.tileFunc that holds rows x width sums in registers.
func pairwise(p precision, m metric, shape string, rows, width int) *routine {
	field := "grouped"
	if rows == 1 {
		field = "single"
	}
	r := beginNamed(p, fmt.Sprintf("%s[%s]", field, m.name), m.name+shape,
		"(dst, start *T, startStride int, offset, panel, src *T, lanes, columns, depth int)")
	dst := r.integer("dst")
	start := r.integer("start")
	panel := r.integer("panel")
	lanes := r.integer("lanes")
	dstStride := r.bytes("lanes")
	startStride := r.bytes("startStride")
	srcStride := r.bytes("columns")
	stripBytes := strip * r.size()

	sums := make([][]vec, rows)
	for row := range sums {
		sums[row] = r.vecs(width)
	}
	x := r.vecs(width)
	y := r.vecs(2)
	d := r.vecs(2)

	r.loop("lane", lanes, width*r.lanes(), func() {
		for _, row := range sums {
			r.zero(row...)
		}
		sources := []gpr{r.integer("src")}
		for row := 1; row < rows; row++ {
			sources = append(sources, r.gpr())
			r.emit("ADD %v, %v, %v", srcStride, sources[row-1], sources[row])
		}
		cursor := r.clone(panel)
		r.loop("column", r.integer("depth"), 1, func() {
			r.load(x, cursor)
			r.advance(stripBytes, cursor)
			for row, source := range sources {
				m.take(r, y[row%2], source)
				for v, sum := range sums[row] {
					m.term(r, sum, x[v], y[row%2], d[v%2])
				}
			}
		})

		r.comment("dst = sum + (start + offset)")
		out := r.clone(dst)
		in := r.clone(start)
		offset := r.integer("offset")
		for row, sum := range sums {
			if row > 0 {
				r.emit("ADD %v, %v", dstStride, out)
				r.emit("ADD %v, %v", startStride, in)
			}
			r.takeAll(y[0], offset)
			r.load(x, in)
			r.apply(fadd, x, y[0])
			r.each(fadd, sum, sum, x)
			r.store(sum, out)
		}
		r.advance(width*vectorBytes, dst, start, panel)

		r.comment("At the end of a strip, skip its other columns.")
		scratch := r.gpr()
		r.emit("SUB $%d, %v, %v", width*r.lanes(), lanes, scratch)
		r.emit("TST $%d, %v", strip-1, scratch)
		r.emit("BNE sameStrip")
		r.emit("MOVD $%d, %v", strip, scratch)
		r.emit("MADD %v, %v, %v, %[2]v", scratch, panel, srcStride)
		r.emit("SUB $%d, %v", stripBytes, panel)
		r.label("sameStrip")
	})
	return r.end()
}
