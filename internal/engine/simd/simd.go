// Package simd holds the hot loops: pairwise distances, kernel maps, gradient
// updates and pair selection. Each exists in AVX-512, AVX2 and NEON assembly and as a
// pure Go twin, in float32 and float64.
//
// Every vector's length is a multiple of [Strip], so no routine has a tail, and
// an element's result never depends on its position.
package simd

//go:generate go run -C gen . -out ../simd_amd64.s -stubs ../stubs_amd64.go -table ../table_amd64.go -pkg simd

// Strip is the number of elements that the routines handle at a time.
const Strip = 32

// Pad rounds n up to a multiple of [Strip].
func Pad(n int) int { return (n + Strip - 1) &^ (Strip - 1) }

// Float is a precision in which kernel values are computed.
type Float interface{ float32 | float64 }

// Ops is the set of routines for one instruction set at one precision. The
// assembly checks no bounds: all vectors of a call must be as long as the first.
type Ops[T Float] struct {
	// Exp2 sets x to 2^(scale*x). It gives 0 on underflow, and Inf or NaN
	// from half a binade below overflow.
	Exp2 func(x []T, scale T)
	// Exp2m1 sets x to 2^(scale*x) - 1, accurately near 0. It stops at the
	// largest finite power of 2, so that another map can follow it.
	Exp2m1 func(x []T, scale T)
	// Polynomial sets x to the sum of coefficients[k] * x^k. It needs at
	// least one coefficient.
	Polynomial func(x, coefficients []T)
	// Saturate sets x to x / (x + half), which is 1 at +Inf.
	Saturate func(x []T, half T)
	// Sqrt sets x to its square root.
	Sqrt func(x []T)
	// Clamp sets x to min(max(x, low), high). NaN stays.
	Clamp func(x []T, low, high T)
	// MultiplyDifference multiplies x by a - b.
	MultiplyDifference func(x, a, b []T)

	// Stream copies src to dst, past the processor's caches where it can, which spares
	// reading dst first. dst must lie on a multiple of 64 bytes.
	Stream func(dst, src []T)
	// Fence makes what was streamed visible to other threads.
	Fence func()

	// Accumulate adds weights[j] * columns[j] to dst, in order of j.
	Accumulate func(dst []float64, columns [][]T, weights []float64)

	// Shift subtracts step * (a - b) from up and from down, and returns the
	// largest up and the smallest down.
	Shift func(up, down, a, b []T, step T) (top, bottom T)
	// Gains sets dst to max(top - down, 0)^2 / max(self + diagonal - 2 row, floor)
	// and returns the largest.
	Gains func(dst, down, diagonal, row []T, top, self, floor T) (best T)
	// Find returns the first index of value in x, or -1.
	Find func(x []T, value T) (index int)

	// group is the number of sources that a routine in grouped takes. Those in
	// single take one.
	group           int
	grouped, single [metrics]tileFunc[T]
	powers          powersFunc[T]
	zeros           [maxGroup]T

	dots dotRoutines[T]
}
