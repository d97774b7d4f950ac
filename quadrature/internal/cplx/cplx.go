// Package cplx is linear algebra on complex numbers, which are the weights of a measure.
package cplx

import (
	"math"
	"math/cmplx"
)

// Scale returns a z, at half the cost of a complex product.
func Scale(a float64, z complex128) complex128 { return complex(a*real(z), a*imag(z)) }

// Abs2 returns |z|^2.
func Abs2(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Finite reports whether both parts of z are.
func Finite(z complex128) bool { return !cmplx.IsNaN(z) && !cmplx.IsInf(z) }

// Dot returns sum_i conj(a_i) b_i, added up in order. b may be the longer.
func Dot(a, b []complex128) complex128 {
	var sum complex128
	for i, z := range a {
		sum += cmplx.Conj(z) * b[i]
	}
	return sum
}

// Norm returns the Euclidean length of a.
func Norm(a []complex128) float64 { return math.Sqrt(real(Dot(a, a))) }

// Conjugates returns the conjugate of each element.
func Conjugates(a []complex128) []complex128 {
	conjugates := make([]complex128, len(a))
	for i, z := range a {
		conjugates[i] = cmplx.Conj(z)
	}
	return conjugates
}

// FromReal returns x as complex numbers.
func FromReal(x []float64) []complex128 {
	z := make([]complex128, len(x))
	for i, v := range x {
		z[i] = complex(v, 0)
	}
	return z
}

// Zeros returns a zero matrix, by rows.
func Zeros(rows, columns int) [][]complex128 {
	matrix := make([][]complex128, rows)
	for i := range matrix {
		matrix[i] = make([]complex128, columns)
	}
	return matrix
}

// Column returns a copy of column j of a matrix.
func Column(matrix [][]complex128, j int) []complex128 {
	column := make([]complex128, len(matrix))
	for i, row := range matrix {
		column[i] = row[j]
	}
	return column
}
