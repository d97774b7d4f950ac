package quadrature

import (
	"math"
	"math/cmplx"
	"slices"
)

// A cholesky is the factor L, by rows, of a Hermitian matrix L L^H that grows a
// row and a column at a time.
type cholesky [][]complex128

// dependent is the share of a diagonal entry that must be left, once the earlier
// rows are taken out, for a row to be told from their span.
const dependent = 1e-10

// next returns the factor's row for a new row of the matrix, which ends at the
// diagonal. It returns nil if no more than the given share of that entry is left.
func (l cholesky) next(row []complex128, share float64) []complex128 {
	n := len(l)
	own := make([]complex128, n+1)
	for j, above := range l {
		own[j] = times(1/real(above[j]), row[j]-inner(above[:j], own))
	}
	left := real(row[n]) - real(inner(own, own))
	if !(left > share*real(row[n])) || left <= 0 {
		return nil
	}
	own[n] = complex(math.Sqrt(left), 0)
	return own
}

// forward extends z, the start of the solution of L z = b, to all of it.
func (l cholesky) forward(z, b []complex128) []complex128 {
	for j := len(z); j < len(l); j++ {
		rest := b[j]
		for k, v := range z {
			rest -= l[j][k] * v
		}
		z = append(z, times(1/real(l[j][j]), rest))
	}
	return z
}

// backward returns the solution of L^H w = z.
func (l cholesky) backward(z []complex128) []complex128 {
	w := slices.Clone(z)
	for j, row := range slices.Backward(l) {
		w[j] = times(1/real(row[j]), w[j])
		for k, v := range row[:j] {
			w[k] -= cmplx.Conj(v) * w[j]
		}
	}
	return w
}

func (l cholesky) solve(b []complex128) []complex128 { return l.backward(l.forward(nil, b)) }
