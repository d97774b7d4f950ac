package quadrature

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// maxWeights bounds the numbers that a call holds beside its linear memory.
const maxWeights = 1 << 24

// forms returns z'Kz for each vector z, where K is the kernel matrix of the
// rows. It computes each pair of rows about once.
func (s *sweeper) forms(ctx context.Context, vectors [][]float64) ([]float64, error) {
	size, multiply := s.panelSize(s.rows), s.byVector(vectors)
	if len(vectors) >= 12 {
		size, multiply = productSide, s.byProduct(vectors)
	}
	partial := grid[float64]((s.rows+size-1)/size, len(vectors))
	err := s.eachPanel(ctx, atomSet{x: s.x}, size, func(t *tile, from, to int) {
		lanes := t.panel.Lanes()
		sums := make([]float64, len(vectors)*lanes)
		multiply(ctx, sums, t, to, s.rows)
		floats.Scale(2, sums)
		multiply(ctx, sums, t, from, to)
		for o, z := range vectors {
			partial[from/size][o] = floats.Dot(sums[o*lanes:][:to-from], z[from:to])
		}
	})
	forms := make([]float64, len(vectors))
	for _, part := range partial {
		floats.Add(forms, part)
	}
	return forms, err
}

// A multiplier adds sum_j z_j K(row j, lane) to sums, by vector z and then by
// lane of the tile, for the rows from up to to.
type multiplier func(ctx context.Context, sums []float64, t *tile, from, to int)

func (s *sweeper) byVector(vectors [][]float64) multiplier {
	return func(ctx context.Context, sums []float64, t *tile, from, to int) {
		lanes := t.panel.Lanes()
		s.stream(ctx, t, from, to, func(first int) {
			for o, z := range vectors {
				s.space.Accumulate(sums[o*lanes:][:lanes], t.lines, z[first:])
			}
		})
	}
}

// productSide is that of the squares of K in a matrix product.
const productSide = 128

// byProduct is several times faster for many vectors. Its rows start at a square.
func (s *sweeper) byProduct(vectors [][]float64) multiplier {
	var pieces [][]float64 // of all the vectors, for each square
	for first := 0; first < s.rows; first += productSide {
		piece := make([]float64, 0, len(vectors)*productSide)
		for _, z := range vectors {
			piece = append(piece, z[first:min(first+productSide, s.rows)]...)
		}
		pieces = append(pieces, piece)
	}
	return func(ctx context.Context, sums []float64, t *tile, from, to int) {
		lanes := t.panel.Lanes()
		t.square = slices.Grow(t.square[:0], lanes*productSide)[:lanes*productSide]
		for start := from; start < to && ctx.Err() == nil; start += productSide {
			depth := min(productSide, to-start)
			s.stream(ctx, t, start, start+depth, func(first int) {
				for j, line := range t.lines {
					for i := 0; i < lanes; i += simd.Strip {
						copy(t.square[simd.PanelIndex(i, depth)+(first-start+j)*simd.Strip:], line[i:i+simd.Strip])
					}
				}
			})
			s.isa.Double.AddProduct(sums, t.square, pieces[start/productSide], lanes, depth)
		}
	}
}
