package main

// These must equal those of the Go twin in simd.
const dotStep, dotGroup, dotRows = 16, 3, 4

const sliceHeader = 3 * wordBytes

// dots emits a simd.dotsFunc for groups of so many sources. The lanes of a register are partial sums of one product.
func dots(field, name string, group int) *routine {
	r := beginNamed(single, field, name,
		"(dst *T, lanes int, rows, ahead, sources *[]T, groups, from, to int, factor T)")
	dst := r.integer("dst")
	stride := r.bytes("lanes")
	rowHeaders := r.integer("rows")
	sourceHeaders := r.integer("sources")
	first := r.bytes("from")
	factor := r.parameter("factor")

	// An even and an odd register of each vector share a load.
	sums := make([][]vec, group)
	y := make([][]vec, group)
	for j := range sums {
		sums[j] = r.vecs(dotRows)
		y[j] = r.vecs(2)
	}
	x := r.vecs(2)
	starts := func(headers gpr, n int) []gpr {
		pointers := make([]gpr, n)
		for i := range pointers {
			pointers[i] = r.gpr()
			r.emit("MOVD %d(%v), %v", i*sliceHeader, headers, pointers[i])
			r.emit("ADD %v, %v", first, pointers[i])
		}
		return pointers
	}

	r.loop("group", r.integer("groups"), 1, func() {
		rows, sources := starts(rowHeaders, dotRows), starts(sourceHeaders, group)
		for _, line := range sums {
			r.zero(line...)
		}
		left := r.integer("to")
		r.emit("SUB %v, %v", r.integer("from"), left)
		r.loop("step", left, dotStep, func() {
			for offset := 0; offset < dotStep*r.size(); offset += len(x) * vectorBytes {
				for j, source := range sources {
					r.loadAt(y[j], source, offset)
				}
				for i, row := range rows {
					r.loadAt(x, row, offset)
					for v := range x {
						for j := range sources {
							r.op(fmla, sums[j][i], x[v], y[j][v])
						}
					}
				}
			}
			r.advance(dotStep*r.size(), append(rows, sources...)...)
		})

		r.comment("Two rounds of adding neighbours leave each row's total in its lane.")
		for _, line := range sums {
			r.op(faddp, line[0], line[0], line[1])
			r.op(faddp, line[2], line[2], line[3])
			r.op(faddp, line[0], line[0], line[2])
			r.emit("FMOVQ (%v), F%d", dst, x[0])
			r.op(fmla, x[0], line[0], factor)
			r.emit("FMOVQ F%d, (%v)", x[0], dst)
			r.emit("ADD %v, %v", stride, dst)
		}
		r.advance(group*sliceHeader, sourceHeaders)
	})
	return r.end()
}
