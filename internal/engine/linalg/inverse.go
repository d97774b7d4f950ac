package linalg

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// An Inverse holds the last rows and columns of a matrix's inverse. The zero value
// is empty, and [Factor.Invert] reuses its memory.
type Inverse[T simd.Float] struct {
	n           int
	first, side int // in tiles
	values      []T
}

func (z *Inverse[T]) tile(i, j int) []T {
	return z.values[((i-z.first)*z.side+j-z.first)*tileArea:][:tileArea]
}

// At returns an entry whose row and column are both among those held.
func (z *Inverse[T]) At(i, j int) T {
	return z.tile(i/tileSide, j/tileSide)[i%tileSide*tileSide+j%tileSide]
}

// Row copies row i of a whole inverse to dst.
func (z *Inverse[T]) Row(dst []T, i int) {
	for j := range z.side {
		copy(dst[j*tileSide:z.n], z.tile(i/tileSide, j)[i%tileSide*tileSide:][:tileSide])
	}
}

// Invert sets z to the inverse of A, from the given row and column on. The cost is
// cubic in the rows that are asked for, not in all.
//
// It follows Takahashi's recurrence, from the last column of tiles to the first.
// With D = inverse(L_jj) and M_k = -L_kj D,
//
//	Z_ij = sum_{k>j} Z_ik M_k,  for i > j;    Z_jj = D'D + sum_{k>j} Z_jk M_k.
func (f *Factor[T]) Invert(ctx context.Context, z *Inverse[T], from int) error {
	end := tilesFor(f.l.n)
	z.n = f.l.n
	z.first = from / tileSide
	z.side = end - z.first
	size := z.side * z.side * tileArea
	z.values = slices.Grow(z.values[:0], size)[:size]
	clear(z.values)

	packed := make([]T, z.side*tileArea)
	packedM := func(k int) []T { return packed[(k-z.first)*tileArea:][:tileArea] }
	for j := end - 1; j >= z.first; j-- {
		below := end - j - 1
		diagonal := f.l.tile(j, j)
		packedD := packedM(j)
		packRight(packedD, diagonal, 1)
		f.pool.Each(below, func(at int) {
			k := j + 1 + at
			scratch := z.tile(j, k) // until its turn comes
			addProduct(f.ops, scratch, f.l.tile(k, j), packedD)
			packRight(packedM(k), scratch, -1)
		})
		err := f.pool.For(ctx, below, func(at int) {
			i := j + 1 + at
			for k := j + 1; k < end; k++ {
				addProduct(f.ops, z.tile(i, j), z.tile(i, k), packedM(k))
			}
			transpose(z.tile(j, i), z.tile(i, j))
		})
		if err != nil {
			return err
		}
		var transposed [tileArea]T
		transpose(transposed[:], diagonal)
		addProduct(f.ops, z.tile(j, j), transposed[:], packedD)
		for k := j + 1; k < end; k++ {
			addProduct(f.ops, z.tile(j, j), z.tile(j, k), packedM(k))
		}
	}
	return nil
}
