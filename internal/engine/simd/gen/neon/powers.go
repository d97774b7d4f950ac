package main

import "math"

// These must equal simd's powerGroup and the length of its powerSeries.
const powerGroup, powerTerms = 4, 6

// powers emits a simd.powersFunc. Dot products, their powers and the sums never leave the registers.
func powers() *routine {
	const width, mantissa, bias = 4, 23, 127
	r := beginNamed(single, "powers", "powers", "(dst []float64, panel, groups []T, columns int, factor float64)")
	dst, panel := r.base("dst"), r.base("panel")
	pastGroups := r.bytes("groups_len")
	r.emit("ADD %v, %v", r.base("groups"), pastGroups)
	rounder := r.constant(math.Ldexp(1.5, mantissa) + bias)
	sums := r.vecs(width)
	x, p := r.vecs(width), r.vecs(width)
	y, spare := r.vec(), r.vec()
	dots := make([][]vec, powerGroup)
	for row := range dots {
		dots[row] = r.vecs(width)
	}

	// addPowers adds 2^n * series(f), where n is the nearest integer to a dot product and f the rest.
	addPowers := func(f []vec, series gpr) {
		r.comment("Adding 1.5 * 2^mantissa rounds, and leaves n + bias in the low bits.")
		power := x
		for v := range f {
			r.op(fadd, power[v], f[v], rounder)
			r.op(fsub, spare, power[v], rounder)
			r.op(fsub, f[v], f[v], spare)
			r.emit("VSHL $%d, %s, %[2]s", mantissa, r.plan9(power[v]))
		}
		r.takeAll(y, series)
		r.fill(p, y)
		for range powerTerms - 1 { // fmla overwrites its addend, so each step starts from a copy
			r.takeAll(y, series)
			for v := range f {
				r.move(spare, y)
				r.op(fmla, spare, p[v], f[v])
				p[v], spare = spare, p[v]
			}
		}
		r.each(fmla, sums, p, power)
	}

	r.loop("strip", r.length("dst"), strip, func() {
		lanesLeft := r.gpr()
		r.emit("MOVD $%d, %v", strip, lanesLeft)
		cursor := r.gpr()
		r.loop("lanes", lanesLeft, width*r.lanes(), func() {
			r.zero(sums...)
			group := r.base("groups")
			r.label("group")
			for _, row := range dots {
				r.zero(row...)
			}
			r.emit("MOVD %v, %v", panel, cursor)
			r.loop("column", r.integer("columns"), 1, func() {
				r.load(x, cursor)
				r.advance(strip*r.size(), cursor)
				for _, row := range dots {
					r.takeAll(y, group)
					for v := range x {
						r.op(fmla, row[v], x[v], y)
					}
				}
			})
			for _, row := range dots {
				addPowers(row, group)
			}
			r.emit("CMP %v, %v", pastGroups, group)
			r.emit("BLO group")
			r.addWidened(dst, sums, x, y)
			r.advance(width*vectorBytes, panel)
		})
		r.comment("The cursor has passed all the strip's columns, from its last lanes.")
		r.emit("SUB $%d, %v, %v", strip*r.size()-width*vectorBytes, cursor, panel)
	})
	return r.end()
}

// addWidened adds the argument factor times some float32 sums to dst, and moves past them.
// It overwrites four free registers and the factor's.
func (r *routine) addWidened(dst gpr, sums, free []vec, factor vec) {
	wide, totals := free[:2], free[2:4]
	r.emit("FMOVD %s, F%d", r.slot("factor"), factor)
	for _, sum := range sums {
		r.widen(wide[0], wide[1], sum)
		r.load(totals, dst)
		r.addMultiple(double, totals[0], wide[0], factor)
		r.addMultiple(double, totals[1], wide[1], factor)
		r.store(totals, dst)
		r.advance(2*vectorBytes, dst)
	}
}
