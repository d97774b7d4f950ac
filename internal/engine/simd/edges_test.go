package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// An unrolled loop has its own instructions for each place in a strip, so these
// tests put each special case at every place.

// same is equality, under which NaN equals NaN.
func same[T Float](a, b T) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }

func TestMapsOfSpecialValuesMatchTheTwin(t *testing.T) {
	everyPath(t, testSpecialValues[float32], testSpecialValues[float64])
}

func testSpecialValues[T Float](t *testing.T, o *Ops[T]) {
	inf, nan := T(math.Inf(1)), T(math.NaN())
	for _, c := range []struct {
		name   string
		apply  func(o *Ops[T], x []T)
		values []T
	}{
		{"Exp2", func(o *Ops[T], x []T) { o.Exp2(x, 1) }, []T{nan, -inf, -5000}},
		{"Exp2m1", func(o *Ops[T], x []T) { o.Exp2m1(x, 1) }, []T{nan, -inf, -5000, 5000, inf}},
		{"Polynomial", func(o *Ops[T], x []T) { o.Polynomial(x, []T{1, 2, 3}) }, []T{nan, -inf, inf}},
		{"Saturate", func(o *Ops[T], x []T) { o.Saturate(x, 2) }, []T{nan}},
		{"Sqrt", func(o *Ops[T], x []T) { o.Sqrt(x) }, []T{nan, -1, inf}},
		{"Clamp", func(o *Ops[T], x []T) { o.Clamp(x, -1, 2) }, []T{nan, -inf, inf}},
	} {
		for _, value := range c.values {
			for at := range Strip {
				got, want := make([]T, Strip), make([]T, Strip)
				got[at], want[at] = value, value
				c.apply(o, got)
				c.apply(twin[T](), want)
				if !slices.EqualFunc(got, want, same) {
					t.Fatalf("%s of %v at %d among zeros = %v, want %v", c.name, value, at, got, want)
				}
			}
		}
	}
}

func TestExp2OverItsRange(t *testing.T) {
	everyPath(t,
		func(t *testing.T, o *Ops[float32]) { testExp2Range(t, o, 125) },
		func(t *testing.T, o *Ops[float64]) { testExp2Range(t, o, 1021) })
}

func testExp2Range[T Float](t *testing.T, o *Ops[T], limit float64) {
	x := guarded[T](t, rand.New(rand.NewPCG(6, 6)), 32*Strip, -limit, limit)
	before := slices.Clone(x)
	o.Exp2(x, 1)
	for i, got := range x {
		// The twin rounds x log 2, which costs up to |x| units in the last place.
		power := float64(before[i])
		near(t, "Exp2", got, math.Exp2(power), math.Exp2(power)*(8*roundoff[T]()+math.Abs(power)*0x1p-52))
	}
	for _, power := range []T{5000, T(math.Inf(1))} {
		x := slices.Repeat([]T{power}, Strip)
		o.Exp2(x, 1)
		if at := slices.IndexFunc(x, func(v T) bool { return float64(v) < math.Inf(1) }); at >= 0 {
			t.Errorf("2^%v at %d came out as %v", power, at, x[at])
		}
	}
}

func TestPolynomialOfEveryDegree(t *testing.T) {
	everyPath(t, testDegrees[float32], testDegrees[float64])
}

func testDegrees[T Float](t *testing.T, o *Ops[T]) {
	rng := rand.New(rand.NewPCG(7, 7))
	for count := 1; count <= 7; count++ {
		x, coefficients := guarded[T](t, rng, 2*Strip, 0, 2), guarded[T](t, rng, count, 0, 1)
		want := slices.Clone(x)
		o.Polynomial(x, coefficients)
		twin[T]().Polynomial(want, coefficients)
		for i, w := range want {
			near(t, "polynomial", x[i], float64(w), 4*float64(count)*float64(w)*roundoff[T]())
		}
	}
}

func TestMultiplyDifferenceMatchesTheTwin(t *testing.T) {
	everyPath(t, testDifference[float32], testDifference[float64])
}

func testDifference[T Float](t *testing.T, o *Ops[T]) {
	const n = 3 * Strip
	rng := rand.New(rand.NewPCG(8, 8))
	x := guarded[T](t, rng, n, -1, 1)
	a := guarded[T](t, rng, n, -1, 1)
	b := guarded[T](t, rng, n, -1, 1)
	want := slices.Clone(x)
	o.MultiplyDifference(x, a, b)
	twin[T]().MultiplyDifference(want, a, b)
	if !slices.Equal(x, want) {
		t.Errorf("got %v, want %v", x, want)
	}
}

func TestSelectionAtEveryPlace(t *testing.T) {
	everyPath(t, testPlaces[float32], testPlaces[float64])
}

func testPlaces[T Float](t *testing.T, o *Ops[T]) {
	const n = 2 * Strip
	inf, zeros := math.Inf(1), make([]T, n)
	all := func(x float64) []T { return slices.Repeat([]T{T(x)}, n) }

	top, bottom := o.Shift(all(-inf), all(inf), zeros, zeros, 1)
	near(t, "top of no candidate", top, -inf, 0)
	near(t, "bottom of no candidate", bottom, inf, 0)
	near(t, "best of no gain", o.Gains(all(1), all(inf), zeros, zeros, 0, 1, 0.5), 0, 0)
	if got := o.Find(nil, 0); got != -1 {
		t.Errorf("Find in nothing = %d", got)
	}
	if got := o.Find(all(math.NaN()), T(math.NaN())); got != -1 {
		t.Errorf("Find(NaN) = %d", got)
	}

	for at := range n {
		up, down := all(-3), all(3)
		up[at], down[at] = -2, 2
		top, bottom := o.Shift(up, down, zeros, zeros, 1)
		near(t, "top", top, -2, 0)
		near(t, "bottom", bottom, 2, 0)
		near(t, "best gain", o.Gains(all(0), down, zeros, zeros, 4, 0, 0.5), 8, 0)

		x := all(math.NaN())
		x[at] = T(math.Copysign(0, -1))
		if got := o.Find(x, 0); got != at {
			t.Fatalf("Find(0) = %d, with -0 at %d among NaN", got, at)
		}
	}
}
