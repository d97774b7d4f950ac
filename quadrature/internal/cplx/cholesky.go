package cplx

import (
	"math"
	"math/cmplx"
	"slices"
)

// A Cholesky is the factor L, by rows, of a Hermitian matrix L L^H that grows a
// row and a column at a time.
//
// It is kept apart from the real one in package linalg, which needs each row of
// its matrix in full. A greedy search does not know its later atoms, so it can give
// a row only up to the diagonal; and complex arithmetic would slow the real case.
type Cholesky [][]complex128

// Append extends the matrix by a row, which ends at the diagonal. It refuses the
// row if the earlier ones leave no more than the given share of that diagonal entry.
func (l *Cholesky) Append(row []complex128, share float64) bool {
	n := len(*l)
	next := make([]complex128, n+1)
	for j, above := range *l {
		next[j] = Scale(1/real(above[j]), row[j]-Dot(above[:j], next))
	}
	left := real(row[n]) - real(Dot(next, next))
	if !(left > share*real(row[n])) || left <= 0 {
		return false
	}
	next[n] = complex(math.Sqrt(left), 0)
	*l = append(*l, next)
	return true
}

// Forward extends z, the start of the solution of L z = b, to all of it.
func (l Cholesky) Forward(z, b []complex128) []complex128 {
	for j := len(z); j < len(l); j++ {
		rest := b[j]
		for k, v := range z {
			rest -= l[j][k] * v
		}
		z = append(z, Scale(1/real(l[j][j]), rest))
	}
	return z
}

// Backward returns the solution of L^H w = z.
func (l Cholesky) Backward(z []complex128) []complex128 {
	w := slices.Clone(z)
	for j, row := range slices.Backward(l) {
		w[j] = Scale(1/real(row[j]), w[j])
		for k, v := range row[:j] {
			w[k] -= cmplx.Conj(v) * w[j]
		}
	}
	return w
}

// Solve returns the solution of L L^H w = b.
func (l Cholesky) Solve(b []complex128) []complex128 { return l.Backward(l.Forward(nil, b)) }
