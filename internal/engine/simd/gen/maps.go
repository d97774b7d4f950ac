package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transform emits a loop that replaces the argument x by body's results. It
// hands body several registers at once, so that their latencies overlap.
func (t target) transform(body func(x []vec) []vec) {
	array, width := base("x"), t.unroll()
	loop("next", length("x"), width*t.lanes(), func(i reg.Register) {
		x := t.vecs(width)
		for v := range x {
			t.move(t.at(array, i, v), x[v])
		}
		for v, y := range body(x) {
			t.move(y, t.at(array, i, v))
		}
	})
	end()
}

func (t target) copies(c vec, n int) []vec {
	p := t.vecs(n)
	for _, v := range p {
		VMOVAPS(c, v)
	}
	return p
}

// series returns the coefficients of 2^f for |f| <= 1/2, from the constant up.
func (t target) series(minusOne bool) []float64 {
	if t.single() && !minusOne {
		// The minimax fit with 2^0 = 1. Its relative error is 3e-9.
		return []float64{1, 0.693147182, 0.240226477, 0.0555035993, 0.00961850584, 0.00133908063, 0.000153264715}
	}
	// The first term left out is below half a unit in the last place.
	taylor := make([]float64, pick(t, 7, 13)+1)
	taylor[0] = 1
	for k := 1; k < len(taylor); k++ {
		taylor[k] = taylor[k-1] * math.Ln2 / float64(k)
	}
	return taylor
}

// exp2 emits 2^(scale*x), less one if minusOne. With n the nearest integer and f
// the rest, that is 2^n * 2^f, or 2^n * (2^f - 1) + (2^n - 1).
func (t target) exp2(name string, minusOne bool) {
	t.begin(name, "func(x []T, scale T)")
	bias := pick(t, 127.0, 1023.0)
	mantissa := pick(t, 23, 52)
	series := t.series(minusOne)

	ceiling := bias + 1 // where 2^n is +Inf
	if minusOne {
		ceiling = bias
	}

	t.transform(func(f []vec) []vec {
		each := func(c vec, op func(...Op)) {
			for _, v := range f {
				op(v, c, v)
			}
		}
		Comment("At the lower clamp 2^n is 0. NaN passes through.")
		each(t.parameter("scale"), t.mul)
		each(t.constant(-bias), t.max)
		each(t.constant(ceiling), t.min)

		Comment("Adding 1.5 * 2^mantissa rounds, and leaves n + bias in the low bits.")
		power, rounder := t.vecs(len(f)), t.constant(math.Ldexp(1.5, mantissa)+bias)
		for v := range f {
			n := t.vec()
			t.add(rounder, f[v], power[v])
			t.sub(rounder, power[v], n)
			t.sub(n, f[v], f[v])
			pick(t, VPSLLD, VPSLLQ)(U8(mantissa), power[v], power[v])
		}

		p := t.copies(t.constant(series[len(series)-1]), len(f))
		for k := len(series) - 2; k > 0; k-- {
			c := t.constant(series[k])
			for v := range f {
				t.horner(c, f[v], p[v])
			}
		}
		one := t.constant(1)
		for v := range f {
			if !minusOne {
				t.horner(one, f[v], p[v])
				t.mul(power[v], p[v], p[v])
				continue
			}
			t.mul(f[v], p[v], p[v])
			t.sub(one, power[v], f[v])
			t.horner(f[v], power[v], p[v])
		}
		return p
	})
}

func (t target) polynomial() {
	t.begin("polynomial", "func(x, coefficients []T)")
	coefficients, count := base("coefficients"), length("coefficients")
	t.transform(func(x []vec) []vec {
		k := clone(count)
		below := t.at(coefficients, k, 0).Offset(-t.element)
		p := t.copies(t.broadcast(below), len(x))
		JMP(LabelRef("test"))
		Label("term")
		c := t.broadcast(below)
		for v := range x {
			t.horner(c, x[v], p[v])
		}
		Label("test")
		DECQ(k)
		JG(LabelRef("term"))
		return p
	})
}

func (t target) saturate() {
	t.begin("saturate", "func(x []T, half T)")
	half, ceiling := t.parameter("half"), t.constant(1e30)
	t.transform(func(x []vec) []vec {
		for _, v := range x {
			d := t.vec()
			t.min(v, ceiling, v)
			t.add(half, v, d)
			t.quotient(d, v)
		}
		return x
	})
}

// quotient is x /= d, for a finite d that is not 0. An AVX-512 division costs as
// much as the distance at 18 columns, so float32 corrects an estimate instead.
func (t target) quotient(d, x vec) {
	if !t.avx512() || !t.single() {
		t.div(d, x, x)
		return
	}
	inverse, q := t.vec(), t.vec()
	VRCP14PS(d, inverse)
	t.mul(inverse, x, q)
	VFNMADD231PS(d, q, x)
	t.horner(q, inverse, x) // q + (x - q d) / d
}

func (t target) sqrt() {
	t.begin("sqrt", "func(x []T)")
	t.transform(func(x []vec) []vec {
		for _, v := range x {
			pick(t, VSQRTPS, VSQRTPD)(v, v)
		}
		return x
	})
}

func (t target) clamp() {
	t.begin("clamp", "func(x []T, low, high T)")
	low, high := t.parameter("low"), t.parameter("high")
	t.transform(func(x []vec) []vec {
		for _, v := range x {
			t.max(v, low, v)
			t.min(v, high, v)
		}
		return x
	})
}

func (t target) multiplyDifference() {
	t.begin("multiplyDifference", "func(x, a, b []T)")
	x := base("x")
	a := base("a")
	b := base("b")
	loop("next", length("x"), t.unroll()*t.lanes(), func(i reg.Register) {
		for v := range t.unroll() {
			d := t.vec()
			t.move(t.at(a, i, v), d)
			t.sub(t.at(b, i, v), d, d)
			t.mul(t.at(x, i, v), d, d)
			t.move(d, t.at(x, i, v))
		}
	})
	end()
}
