package main

import "math"

// unroll is the number of registers that a short loop handles at once.
const unroll = 8

// transform emits a loop that replaces the argument x by body's results. It
// hands body width registers at once, so that their latencies overlap.
func (r *routine) transform(width int, body func(x []vec) []vec) *routine {
	array, x := r.base("x"), r.vecs(width)
	r.sweep("x", width, []gpr{array}, func() {
		r.load(x, array)
		r.store(body(x), array)
	})
	return r.end()
}

// exp2 emits 2^(scale*x), less one if minusOne. With n the nearest integer
// and f the rest, that is 2^n*p + 2^n, where p = 2^f - 1 is a Taylor series.
func exp2(p precision, field string, minusOne bool) *routine {
	r := begin(p, field, "(x []T, scale T)")
	bias, mantissa := pick(p, 127.0, 1023.0), pick(p, 23, 52)

	limit := bias + 1 // where 2^n is +Inf
	var minus vec
	if minusOne {
		limit, minus = bias, r.constant(-1)
	}
	scale := r.parameter("scale")
	floor := r.constant(-bias)
	ceiling := r.constant(limit)
	rounder := r.constant(math.Ldexp(1.5, mantissa) + bias)

	// taylor[k] multiplies f^(k+1). The first term left out is below half a unit in the last place.
	taylor, c := make([]vec, pick(p, 7, 13)), 1.0
	for k := range taylor {
		c = c * math.Ln2 / float64(k+1)
		taylor[k] = r.constant(c)
	}

	const width = 4 // as many as fit beside the constants of float64
	return r.transform(width, func(f []vec) []vec {
		r.comment("At the lower clamp 2^n is 0. NaN passes through.")
		r.apply(fmul, f, scale)
		r.apply(fmax, f, floor)
		r.apply(fmin, f, ceiling)

		r.comment("Adding 1.5 * 2^mantissa rounds, and leaves n + bias in the low bits.")
		power := r.vecs(width)
		series := r.vecs(width)
		spare := r.vec()
		for v := range f {
			r.op(fadd, power[v], f[v], rounder)
			r.op(fsub, spare, power[v], rounder)
			r.op(fsub, f[v], f[v], spare)
			r.emit("VSHL $%d, %s, %[2]s", mantissa, r.plan9(power[v]))
		}

		r.comment("Horner's rule. fmla overwrites its addend, so each step starts from a copy.")
		r.fill(series, taylor[len(taylor)-1])
		for k := len(taylor) - 2; k >= 0; k-- {
			for v := range f {
				r.move(spare, taylor[k])
				r.op(fmla, spare, series[v], f[v])
				series[v], spare = spare, series[v]
			}
		}
		r.each(fmul, series, series, f)

		result := power
		if minusOne {
			result = f
			for v := range f {
				r.op(fadd, result[v], power[v], minus)
			}
		}
		r.each(fmla, result, series, power)
		return result
	})
}

// polynomial takes Horner's steps in pairs, from one set of registers to
// another and back, because fmla overwrites its addend.
func polynomial(p precision) *routine {
	r := begin(p, "Polynomial", "(x, coefficients []T)")
	first, end := r.base("coefficients"), r.bytes("coefficients_len")
	r.emit("ADD %v, %v", first, end)
	return r.transform(unroll, func(x []vec) []vec {
		even := r.vecs(unroll)
		odd := r.vecs(unroll)
		cursor := r.clone(end)
		next := func(d []vec) {
			r.emit("SUB $%d, %v", r.size(), cursor)
			r.emit("VLD1R (%v), [%s]", cursor, r.plan9(d[0]))
			r.fill(d[1:], d[0])
		}
		step := func(d, sum []vec, exit string) {
			r.emit("CMP %v, %v", first, cursor)
			r.emit("BLS %s", exit)
			next(d)
			r.each(fmla, d, sum, x)
		}
		next(even)
		r.label("terms")
		step(odd, even, "even")
		step(even, odd, "odd")
		r.emit("B terms")
		r.label("odd")
		for v := range x {
			r.move(even[v], odd[v])
		}
		r.label("even")
		return even
	})
}

func saturate(p precision) *routine {
	r := begin(p, "Saturate", "(x []T, half T)")
	half := r.parameter("half")
	ceiling := r.constant(1e30)
	d := r.vec()
	return r.transform(unroll, func(x []vec) []vec {
		r.apply(fmin, x, ceiling)
		for _, v := range x {
			r.op(fadd, d, v, half)
			r.op(fdiv, v, v, d)
		}
		return x
	})
}

func sqrt(p precision) *routine {
	r := begin(p, "Sqrt", "(x []T)")
	return r.transform(unroll, func(x []vec) []vec {
		for _, v := range x {
			r.root(v, v)
		}
		return x
	})
}

func clamp(p precision) *routine {
	r := begin(p, "Clamp", "(x []T, low, high T)")
	low, high := r.parameter("low"), r.parameter("high")
	return r.transform(unroll, func(x []vec) []vec {
		r.apply(fmax, x, low)
		r.apply(fmin, x, high)
		return x
	})
}

func multiplyDifference(p precision) *routine {
	r := begin(p, "MultiplyDifference", "(x, a, b []T)")
	a, b := r.base("a"), r.base("b")
	return r.transform(unroll, func(x []vec) []vec {
		d, subtrahend := r.vecs(unroll), r.vecs(unroll)
		r.load(d, a)
		r.load(subtrahend, b)
		r.advance(unroll*vectorBytes, a, b)
		r.each(fsub, d, d, subtrahend)
		r.each(fmul, x, x, d)
		return x
	})
}
