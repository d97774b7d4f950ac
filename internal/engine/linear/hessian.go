package linear

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A hessian is the sum of span z z' over the free variables. The vector z is a variable's
// row less the mean, and then an indicator for each side.
type hessian struct {
	*dual
	size int // of z
	// bands[k] has strip k of the sum's rows, from column k * Strip on.
	bands [][]float64
	free  [2]int // on each side
	added int    // rows, in or out, since the sum was last empty

	changed         []*variable
	z, panel, right []float64
	tiles           *linalg.Symmetric[float64] // nil if the sum is too small to gain from them
}

const (
	// batchRows is the number of rows that enter the sum as one matrix product.
	batchRows = 64
	// leastForTiles is the size from which a blocked factorisation is the faster.
	leastForTiles = 256
)

func newHessian(d *dual) *hessian {
	size := len(d.w) + len(d.bias)
	padded := simd.Pad(size)
	h := &hessian{
		dual:  d,
		size:  size,
		z:     make([]float64, padded),
		panel: make([]float64, padded*batchRows),
		right: make([]float64, size*batchRows),
	}
	for first := 0; first < size; first += simd.Strip {
		h.bands = append(h.bands, make([]float64, min(size-first, simd.Strip)*(padded-first)))
	}
	if size >= leastForTiles {
		h.tiles = linalg.NewSymmetric[float64](size)
	}
	return h
}

// update adds the variables that have become free, and takes out those that no longer are. It
// starts afresh if that is less work, or if the rounding of earlier rows might swamp those left.
func (h *hessian) update(ctx context.Context, active []term) {
	const mostAddedPerFree = 16
	h.changed = h.changed[:0]
	h.free = [2]int{}
	for _, t := range active {
		free := t.isFree(t.b)
		if free {
			h.free[t.side]++
		}
		if free != t.inHessian {
			t.inHessian = free
			h.changed = append(h.changed, t.variable)
		}
	}
	if free := h.free[0] + h.free[1]; free < len(h.changed) || mostAddedPerFree*free < h.added {
		h.startAfresh(active)
	}
	for batch := range slices.Chunk(h.changed, batchRows) {
		if ctx.Err() == nil {
			h.add(batch)
		}
	}
}

// startAfresh empties the sum, and lists all the free variables as changed.
func (h *hessian) startAfresh(active []term) {
	for _, band := range h.bands {
		clear(band)
	}
	h.added = 0
	h.changed = h.changed[:0]
	for _, t := range active {
		if t.inHessian {
			h.changed = append(h.changed, t.variable)
		}
	}
}

// add adds the variables that are marked as in the sum, and subtracts the others.
func (h *hessian) add(batch []*variable) {
	depth, columns := len(batch), len(h.w)
	for k, v := range batch {
		floats.ScaleTo(h.z[:columns], -1, h.mean)
		rows.AddScaled(h.z, 1, v.row)
		h.z[columns] = float64(1 - v.side)
		h.z[columns+1] = float64(v.side)
		for first := 0; first < len(h.z); first += simd.Strip {
			copy(h.panel[first*depth+k*simd.Strip:], h.z[first:first+simd.Strip])
		}
		weight := v.span()
		if !v.inHessian {
			weight = -weight
		}
		right := h.right[k:]
		for j, value := range h.z[:h.size] {
			right[j*depth] = weight * value
		}
	}
	h.Pool.Each(len(h.bands), func(k int) {
		first := k * simd.Strip
		h.ISA.Double.AddProduct(h.bands[k], h.panel[first*depth:], h.right[first*depth:], len(h.z)-first, depth)
	})
	h.added += depth
}

// tail returns row j of the sum, from the start of j's strip on.
func (h *hessian) tail(j int) []float64 {
	lanes := len(h.z) - j/simd.Strip*simd.Strip
	return h.bands[j/simd.Strip][j%simd.Strip*lanes:][:lanes]
}

// solve returns the Newton step, from
//
//	(sum + width I) step = -width gradient
//
// where I covers w alone.
func (h *hessian) solve(ctx context.Context, width float64, gradient []float64) direction {
	// A bias without free variables has no curvature. This share of one variable's
	// sends it far, and the line search stops it.
	const leastCurvature = 1e-3
	columns := len(h.w)
	ridge := slices.Repeat([]float64{width}, h.size)
	target := make([]float64, h.size)
	floats.ScaleTo(target[:columns], -width, gradient)
	for side, free := range h.free {
		target[columns+side] = width * h.excess[side]
		ridge[columns+side] = 0
		if free == 0 {
			ridge[columns+side] = leastCurvature * h.variables[0].span()
		}
	}

	step := h.solveByTiles(ctx, ridge, target)
	if step == nil {
		step = h.solveByPivots(ctx, ridge, target)
	}
	w := step[:columns]
	atMean := floats.Dot(w, h.mean)
	return direction{w: w, bias: [2]float64{step[columns] - atMean, step[columns+1] - atMean}}
}

// solveByTiles returns nil if there are no tiles, or if rounding leaves the sum indefinite.
func (h *hessian) solveByTiles(ctx context.Context, ridge, target []float64) []float64 {
	if h.tiles == nil {
		return nil
	}
	h.Pool.Each(len(h.bands), func(k int) {
		first := k * simd.Strip
		row := make([]float64, len(h.z))
		for j := first; j < min(first+simd.Strip, h.size); j++ {
			for i := range first {
				row[i] = h.tail(i)[j-i/simd.Strip*simd.Strip]
			}
			copy(row[first:], h.tail(j))
			linalg.SetRow(h.tiles, j, row, ridge[j])
		}
	})
	factor, err := linalg.Factorise(ctx, h.ISA, h.Pool, h.tiles)
	if err != nil {
		return nil
	}
	return factor.Solve([][]float64{target})[0]
}

// solveByPivots leaves at 0 any unknown that rounding has made dependent on the others.
func (h *hessian) solveByPivots(ctx context.Context, ridge, target []float64) []float64 {
	const dependent = 1e-14 // of a diagonal entry
	factor := linalg.NewCholesky(h.ISA.Double)
	row := make([]float64, simd.Pad(h.size+1))
	for j := 0; j < h.size && ctx.Err() == nil; j++ {
		copy(row[j/simd.Strip*simd.Strip:], h.tail(j))
		row[h.size] = target[j]
		factor.Append(row, j, ridge[j], dependent*row[j])
	}
	return factor.Solve(h.size, h.size)
}
