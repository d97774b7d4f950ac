package linalg

import (
	"unsafe"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A large matrix is stored in square tiles, each by rows. The side is a multiple of
// a strip and of every instruction set's group of sources, and three tiles fit in
// the second-level cache.
const (
	tileSide = 3 * simd.Strip
	tileArea = tileSide * tileSide
)

func tilesFor(n int) int { return (n + tileSide - 1) / tileSide }

// A Symmetric matrix keeps the tiles on and below its diagonal.
type Symmetric[T simd.Float] struct {
	n      int
	values []T
}

// NewSymmetric returns an n by n matrix, whose rows are yet to be set.
func NewSymmetric[T simd.Float](n int) *Symmetric[T] {
	side := tilesFor(n)
	return &Symmetric[T]{n: n, values: make([]T, side*(side+1)/2*tileArea)}
}

// SymmetricBytes returns the memory that an n by n matrix takes while it is factored.
func SymmetricBytes[T simd.Float](n int) int64 {
	side := int64(tilesFor(n))
	return side * (side + 3) / 2 * tileArea * int64(unsafe.Sizeof(T(0)))
}

// tile returns the tile in row i and column j of tiles, where j <= i.
func (a *Symmetric[T]) tile(i, j int) []T {
	return a.values[(i*(i+1)/2+j)*tileArea:][:tileArea]
}

// SetRow sets row i of a, with ridge added on the diagonal. Different rows may be set at once.
func SetRow[T, S simd.Float](a *Symmetric[T], i int, row []S, ridge float64) {
	block, line := i/tileSide, i%tileSide
	for j := 0; j <= block; j++ {
		dst := a.tile(block, j)[line*tileSide:][:tileSide]
		src := row[j*tileSide : min((j+1)*tileSide, a.n)]
		for k, v := range src {
			dst[k] = T(v)
		}
		clear(dst[len(src):])
	}
	a.tile(block, block)[line*tileSide+line] = T(float64(row[i]) + ridge)
}

// padWithIdentity fills the rows past n, which then leave the others alone.
func (a *Symmetric[T]) padWithIdentity() {
	last := tilesFor(a.n) - 1
	for line := a.n - last*tileSide; line < tileSide; line++ {
		for j := 0; j <= last; j++ {
			clear(a.tile(last, j)[line*tileSide:][:tileSide])
		}
		a.tile(last, last)[line*tileSide+line] = 1
	}
}

// The vector routines compute dst += src * right, where right is packed in strips
// of its columns. These two functions pack factor times a tile, or its transpose.

func packRight[T simd.Float](dst, tile []T, factor T) {
	for first := 0; first < tileSide; first += simd.Strip {
		strip := dst[first*tileSide:]
		for k := range tileSide {
			to := strip[k*simd.Strip:][:simd.Strip]
			for i, v := range tile[k*tileSide+first:][:simd.Strip] {
				to[i] = factor * v
			}
		}
	}
}

func packTransposed[T simd.Float](dst, tile []T, factor T) {
	for i := range tileSide {
		lane := dst[simd.PanelIndex(i, tileSide):]
		for k, v := range tile[i*tileSide:][:tileSide] {
			lane[k*simd.Strip] = factor * v
		}
	}
}

func transpose[T simd.Float](dst, tile []T) {
	for i := range tileSide {
		for j, v := range tile[i*tileSide:][:tileSide] {
			dst[j*tileSide+i] = v
		}
	}
}

// addProduct adds a tile times a packed one to dst.
func addProduct[T simd.Float](ops *simd.Ops[T], dst, left, packed []T) {
	ops.AddProduct(dst[:tileArea], packed, left, tileSide, tileSide)
}
