package linalg

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Factor is the blocked Cholesky factorisation A = LL'. In place of each tile on
// L's diagonal it keeps that tile's inverse, so that all its work is products of
// tiles. No result depends on the threads.
type Factor[T simd.Float] struct {
	l      *Symmetric[T]
	ops    *simd.Ops[T]
	pool   *par.Pool
	logDet float64
}

// Factorise overwrites a with its factor. It returns [ErrNotDefinite] if a is not
// positive definite at the precision T.
func Factorise[T simd.Float](ctx context.Context, isa simd.ISA, pool *par.Pool, a *Symmetric[T]) (*Factor[T], error) {
	f := &Factor[T]{l: a, ops: simd.OpsOf[T](isa), pool: pool}
	a.padWithIdentity()
	side := tilesFor(a.n)
	packed := make([]T, side*tileArea)
	var spare par.FreeList[[tileArea]T]

	// Column j of tiles is L_ij = (A_ij - sum_{k<j} L_ik L_jk') inverse(L_jj)'.
	for j := range side {
		pool.Each(j, func(k int) { packTransposed(packed[k*tileArea:], a.tile(j, k), -1) })
		definite := true
		err := pool.For(ctx, side-j, func(below int) {
			i := j + below
			for k := range j {
				addProduct(f.ops, a.tile(i, j), a.tile(i, k), packed[k*tileArea:])
			}
			if i == j {
				definite = f.invertDiagonal(isa.Double, a.tile(j, j))
			}
		})
		if err != nil {
			return nil, err
		}
		if !definite {
			return nil, ErrNotDefinite
		}
		packTransposed(packed, a.tile(j, j), 1)
		pool.Each(side-j-1, func(below int) {
			tile := a.tile(j+1+below, j)
			before := spare.Get()
			defer spare.Put(before)
			copy(before[:], tile)
			clear(tile)
			addProduct(f.ops, tile, before[:], packed)
		})
	}
	return f, nil
}

// invertDiagonal replaces a symmetric tile by the inverse of its Cholesky factor,
// which is half of a solve against the identity. It reports whether there is one.
func (f *Factor[T]) invertDiagonal(ops *simd.Ops[float64], tile []T) bool {
	small := NewCholesky(ops)
	var row [2 * tileSide]float64
	for j := range tileSide {
		line := tile[j*tileSide:][:tileSide]
		clear(row[:])
		for k, v := range line {
			row[k] = float64(v)
		}
		row[tileSide+j] = 1
		solved := small.Append(row[:], j, 0, 0)
		if solved == nil {
			return false
		}
		f.logDet += 2 * math.Log(solved[j])
		for k := range line {
			line[k] = T(solved[tileSide+k])
		}
	}
	return true
}

// LogDet returns the logarithm of A's determinant.
func (f *Factor[T]) LogDet() float64 { return f.logDet }

// Solve returns inverse(A) b for each of the vectors b, to the precision T.
func (f *Factor[T]) Solve(vectors [][]float64) [][]float64 {
	solutions := make([][]float64, len(vectors))
	f.pool.Each((len(vectors)+simd.Strip-1)/simd.Strip, func(strip int) {
		from := strip * simd.Strip
		to := min(from+simd.Strip, len(vectors))
		f.solveStrip(solutions[from:to], vectors[from:to])
	})
	return solutions
}

// solveStrip solves for up to a strip of vectors, one in each lane.
func (f *Factor[T]) solveStrip(solutions, vectors [][]float64) {
	const blockArea = tileSide * simd.Strip
	side := tilesFor(f.l.n)
	x := make([]T, side*blockArea)
	for lane, b := range vectors {
		for i, v := range b[:f.l.n] {
			x[i*simd.Strip+lane] = T(v)
		}
	}
	block := func(i int) []T { return x[i*blockArea:][:blockArea] }
	add := func(dst, tile, right []T) { f.ops.AddProduct(dst, right, tile, simd.Strip, tileSide) }
	// divide solves block i against its diagonal tile, and leaves its negative for the blocks that remain.
	negative := make([]T, blockArea)
	divide := func(i int, inverse []T) {
		copy(negative, block(i))
		clear(block(i))
		add(block(i), inverse, negative)
		for at, v := range block(i) {
			negative[at] = -v
		}
	}

	for i := range side { // L y = b
		divide(i, f.l.tile(i, i))
		for k := i + 1; k < side; k++ {
			add(block(k), f.l.tile(k, i), negative)
		}
	}
	transposed := make([]T, tileArea)
	for i := side - 1; i >= 0; i-- { // L' x = y
		transpose(transposed, f.l.tile(i, i))
		divide(i, transposed)
		for k := range i {
			transpose(transposed, f.l.tile(i, k))
			add(block(k), transposed, negative)
		}
	}
	for lane := range solutions {
		solutions[lane] = make([]float64, f.l.n)
		for i := range f.l.n {
			solutions[lane][i] = float64(x[i*simd.Strip+lane])
		}
	}
}
