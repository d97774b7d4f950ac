package simd

import (
	"math"
	"slices"
	"unsafe"
)

// twin returns the routines in pure Go.
func twin[T Float]() *Ops[T] {
	tiles := [metrics]tileFunc[T]{
		Dot:      tileOf(dotQuad[T]),
		Squared:  tileOf(squaredQuad[T]),
		Absolute: tileOf(absoluteQuad[T]),
	}
	return &Ops[T]{
		Exp2:               exp2[T],
		Exp2m1:             exp2m1[T],
		Polynomial:         polynomial[T],
		Saturate:           saturate[T],
		Sqrt:               sqrt[T],
		Clamp:              clamp[T],
		MultiplyDifference: multiplyDifference[T],
		Stream:             func(dst, src []T) { copy(dst, src) },
		Fence:              func() {},
		Accumulate:         accumulate[T],
		Shift:              shift[T],
		Gains:              gains[T],
		Find:               slices.Index[[]T],
		powers:             powers[T],
		group:              1,
		grouped:            tiles,
		single:             tiles,
		dots: dotRoutines[T]{
			rows:    4,
			grouped: [metrics]dotsFunc[T]{Dot: dotsOf[T](dotGroup)},
			single:  [metrics]dotsFunc[T]{Dot: dotsOf[T](1)},
		},
	}
}

// tileOf builds a one-source tileFunc from a function that compares y with four
// neighbouring rows of a panel, whose sums stay in registers.
func tileOf[T Float](quad func(panel, y []T) (a, b, c, d T)) tileFunc[T] {
	return func(dst, start *T, _ int, offset, panel, src *T, lanes, columns, depth int) {
		out := unsafe.Slice(dst, lanes)
		in := unsafe.Slice(start, lanes)
		y := unsafe.Slice(src, depth)
		rows := unsafe.Slice(panel, (lanes-Strip)*columns+depth*Strip)
		for i := 0; i < lanes; i += 4 {
			var a, b, c, d T
			if depth > 0 {
				a, b, c, d = quad(rows[PanelIndex(i, columns):], y)
			}
			out[i] = a + (in[i] + *offset)
			out[i+1] = b + (in[i+1] + *offset)
			out[i+2] = c + (in[i+2] + *offset)
			out[i+3] = d + (in[i+3] + *offset)
		}
	}
}

func dotQuad[T Float](panel, y []T) (a, b, c, d T) {
	for k, v := range y {
		x := (*[4]T)(panel[k*Strip:])
		a += x[0] * v
		b += x[1] * v
		c += x[2] * v
		d += x[3] * v
	}
	return a, b, c, d
}

func squaredQuad[T Float](panel, y []T) (a, b, c, d T) {
	for k, v := range y {
		x := (*[4]T)(panel[k*Strip:])
		a += square(x[0] - v)
		b += square(x[1] - v)
		c += square(x[2] - v)
		d += square(x[3] - v)
	}
	return a, b, c, d
}

func absoluteQuad[T Float](panel, y []T) (a, b, c, d T) {
	for k, v := range y {
		x := (*[4]T)(panel[k*Strip:])
		a += abs(x[0] - v)
		b += abs(x[1] - v)
		c += abs(x[2] - v)
		d += abs(x[3] - v)
	}
	return a, b, c, d
}

// dotsOf builds a dotsFunc for four rows, and groups of so many sources.
func dotsOf[T Float](group int) dotsFunc[T] {
	return func(dst *T, lanes int, rows, _, sources *[]T, groups, from, to int, factor T) {
		four := (*[4][]T)(unsafe.Slice(rows, 4))
		out := unsafe.Slice(dst, (group*groups-1)*lanes+len(four))
		for j, y := range unsafe.Slice(sources, group*groups) {
			var totals [4]T
			for k := from; k < to; k += columnBlock { // as short as the sum in a register's lane
				for i, sum := range fourDots(four, y, k, min(k+columnBlock, to)) {
					totals[i] += sum
				}
			}
			for i, total := range totals {
				out[j*lanes+i] += factor * total
			}
		}
	}
}

func fourDots[T Float](rows *[4][]T, y []T, from, to int) [4]T {
	var a, b, c, d T
	x0, x1 := rows[0][from:to], rows[1][from:to]
	x2, x3 := rows[2][from:to], rows[3][from:to]
	for k, v := range y[from:to] {
		a += x0[k] * v
		b += x1[k] * v
		c += x2[k] * v
		d += x3[k] * v
	}
	return [4]T{a, b, c, d}
}

func square[T Float](x T) T { return x * x }

func abs[T Float](x T) T { return T(math.Abs(float64(x))) }

func exp2[T Float](x []T, scale T) {
	for i, v := range x {
		x[i] = T(math.Exp(math.Ln2 * float64(scale*v)))
	}
}

func exp2m1[T Float](x []T, scale T) {
	ceiling := 0x1p1023
	if unsafe.Sizeof(scale) == 4 {
		ceiling = 0x1p127
	}
	for i, v := range x {
		x[i] = T(min(math.Expm1(math.Ln2*float64(scale*v)), ceiling))
	}
}

func polynomial[T Float](x, coefficients []T) {
	last := len(coefficients) - 1
	for i, v := range x {
		p := coefficients[last]
		for k := last - 1; k >= 0; k-- {
			p = p*v + coefficients[k]
		}
		x[i] = p
	}
}

func saturate[T Float](x []T, half T) {
	const ceiling = 1e30 // or Inf / Inf would be NaN
	for i, v := range x {
		v = min(v, ceiling)
		x[i] = v / (v + half)
	}
}

func sqrt[T Float](x []T) {
	for i, v := range x {
		x[i] = T(math.Sqrt(float64(v)))
	}
}

func clamp[T Float](x []T, low, high T) {
	for i, v := range x {
		x[i] = min(max(v, low), high)
	}
}

func multiplyDifference[T Float](x, a, b []T) {
	for i := range x {
		x[i] *= a[i] - b[i]
	}
}

func accumulate[T Float](dst []float64, columns [][]T, weights []float64) {
	for j, column := range columns {
		w := weights[j]
		for i, v := range column[:len(dst)] {
			dst[i] += w * float64(v)
		}
	}
}

func shift[T Float](up, down, a, b []T, step T) (top, bottom T) {
	top, bottom = T(math.Inf(-1)), T(math.Inf(1))
	for i := range up {
		change := step * (b[i] - a[i])
		u, d := up[i]+change, down[i]+change
		up[i], down[i] = u, d
		if u > top {
			top = u
		}
		if d < bottom {
			bottom = d
		}
	}
	return top, bottom
}

func gains[T Float](dst, down, diagonal, row []T, top, self, floor T) (best T) {
	for i := range dst {
		var gain T
		if d := top - down[i]; d > 0 {
			gain = d * d / max(self+diagonal[i]-2*row[i], floor)
		}
		dst[i] = gain
		if gain > best {
			best = gain
		}
	}
	return best
}
