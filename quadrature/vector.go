package quadrature

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A vector holds complex numbers by their parts, padded for the vector
// routines. Real ones have no im, and so cost no more than they should.
type vector struct{ re, im []float64 }

func newVector(n int) vector { return vector{re: make([]float64, simd.Pad(n))} }

func vectorOf(values []complex128) vector {
	v := newVector(len(values))
	for i, z := range values {
		if v.re[i] = real(z); imag(z) != 0 {
			v.widen()
			v.im[i] = imag(z)
		}
	}
	return v
}

func (v *vector) widen() {
	if v.im == nil {
		v.im = make([]float64, len(v.re))
	}
}

func (v vector) at(i int) complex128 {
	if v.im == nil {
		return complex(v.re[i], 0)
	}
	return complex(v.re[i], v.im[i])
}

// parts returns the real part, and the imaginary part if there is one.
func (v vector) parts() [][]float64 {
	if v.im == nil {
		return [][]float64{v.re}
	}
	return [][]float64{v.re, v.im}
}

func (v vector) scale(factor float64) {
	for _, part := range v.parts() {
		for i := range part {
			part[i] *= factor
		}
	}
}

func (v vector) finite() bool { return allFinite(v.re) && allFinite(v.im) }

// A processor is the instruction set and the threads that a call works with.
type processor struct {
	isa     simd.ISA
	threads *par.Pool
}

func newProcessor(threads int) (processor, error) {
	isa, err := simd.Current()
	return processor{isa, par.New(threads)}, err
}

// addSum adds weights[j] * columns[j] to dst.
func (p processor) addSum(dst *vector, columns []vector, weights []complex128) {
	var (
		parts   [2][][]float64
		factors [2][]float64
	)
	put := func(to int, part []float64, factor float64) {
		if part != nil && factor != 0 {
			parts[to], factors[to] = append(parts[to], part), append(factors[to], factor)
		}
	}
	for j, w := range weights {
		put(0, columns[j].re, real(w))
		put(0, columns[j].im, -imag(w))
		put(1, columns[j].re, imag(w))
		put(1, columns[j].im, real(w))
	}
	if parts[1] != nil {
		dst.widen()
	}
	const streams = 12 // about as many as a processor prefetches
	for to, part := range dst.parts() {
		for j := 0; j < len(parts[to]); j += streams {
			p.isa.Double.Accumulate(part, parts[to][j:min(j+streams, len(parts[to]))], factors[to][j:])
		}
	}
}

func times(a float64, z complex128) complex128 { return complex(a*real(z), a*imag(z)) }

func square(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// inner returns sum_i conj(a_i) b_i.
func inner(a, b []complex128) (sum complex128) {
	for i, z := range a {
		sum += cmplx.Conj(z) * b[i]
	}
	return sum
}

func length(a []complex128) float64 { return math.Sqrt(real(inner(a, a))) }

// across returns element j of each slice.
func across[T any](of [][]T, j int) []T {
	elements := make([]T, len(of))
	for o, s := range of {
		elements[o] = s[j]
	}
	return elements
}

// grid returns a zero matrix.
func grid[T any](rows, columns int) [][]T {
	g := make([][]T, rows)
	for i := range g {
		g[i] = make([]T, columns)
	}
	return g
}

func allFinite(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
}
