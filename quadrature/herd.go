package quadrature

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// A herd is a probability measure on a few distinct candidates, which minimises
//
//	MMD^2 - |target|^2 = w'Kw - 2 w't.
//
// It gathers them greedily at equal weights, and then in turn exchanges members
// for better candidates and shifts weight between members. No step raises the MMD.
type herd struct {
	*columns
	kernel kernel.Kernel
	count  func(pairs int)

	target, residual []float64 // t and t - Kw, at the candidates
	taken            []bool
	members          []int
	weights          []float64
}

func (p processor) newHerd(k kernel.Kernel, candidates *data.Matrix, target []float64, count func(pairs int)) *herd {
	return &herd{columns: p.newColumns(k, candidates), kernel: k, count: count, target: target, taken: make([]bool, len(target))}
}

func (h *herd) objective() (sum float64) {
	for at, i := range h.members {
		sum -= h.weights[at] * (h.target[i] + h.residual[i])
	}
	return sum
}

// best returns the free candidate at which a new weight w lowers the MMD most,
// with its score r - w K(v,v)/2.
func (h *herd) best(w float64) (best int, score float64) {
	best, score = -1, math.Inf(-1)
	for i, r := range h.residual {
		if own := r - w*h.diagonal[i]/2; !h.taken[i] && (own > score || best < 0) {
			best, score = i, own
		}
	}
	return best, score
}

// gather picks n members by the rule of [EqualWeights], and returns the objective after each.
func (h *herd) gather(ctx context.Context, n int) (objectives []float64) {
	h.residual = slices.Clone(h.target)
	for j := 1; j <= n && ctx.Err() == nil; j++ {
		w := 1 / float64(j)
		floats.Scale(1-w, h.residual)
		floats.AddScaled(h.residual, w, h.target)
		i, _ := h.best(w)
		floats.AddScaled(h.residual, -w, h.column(ctx, i))
		h.taken[i], h.members, h.weights = true, append(h.members, i), append(h.weights, 0)
		for at := range h.weights {
			h.weights[at] = w
		}
		objectives = append(objectives, h.objective())
		h.count(len(h.target))
	}
	return objectives
}

// improve goes on while rounds gain, within a budget of arithmetic.
func (h *herd) improve(ctx context.Context, reweigh bool) {
	const budget, mostRounds = 1e11, 100
	round := float64(len(h.members)) * float64(len(h.target)) * (valueCost(h.x) + 48)
	var gained float64
	for range int(min(max(budget/round, 1), mostRounds)) {
		before := h.objective()
		if h.exchange(ctx); reweigh {
			h.reweigh(ctx)
		}
		gain := before - h.objective()
		if gained += gain; !(gain > 1e-4*gained) || ctx.Err() != nil {
			return
		}
	}
}

// exchange moves each member in turn, with its weight, to the best place for it.
func (h *herd) exchange(ctx context.Context) {
	for at := 0; at < len(h.members) && ctx.Err() == nil; at++ {
		old, w := h.members[at], h.weights[at]
		floats.AddScaled(h.residual, w, h.column(ctx, old))
		if i, score := h.best(w); i >= 0 && score > h.residual[old]-w*h.diagonal[old]/2 {
			h.forget(old)
			h.taken[old], h.taken[i], h.members[at] = false, true, i
		}
		floats.AddScaled(h.residual, -w, h.column(ctx, h.members[at]))
		h.count(len(h.target))
	}
}

// leastWeight is a hundredth of an equal share, so that every member counts.
func (h *herd) leastWeight() float64 { return 0.01 / float64(len(h.members)) }

// reweigh shifts weight between pairs of members, chosen as an SVM's solver
// chooses them.
func (h *herd) reweigh(ctx context.Context) {
	n, k := len(h.members), h.newColumns(h.kernel, h.x.Select(h.members))
	residual, before, least := seq.Pick(h.residual, h.members), slices.Clone(h.weights), h.leastWeight()
	for range min(50*n, 1<<25/n) {
		up := floats.MaxIdx(residual)
		own := k.column(ctx, up)
		down, most, shift := -1, 0.0, 0.0
		for j, r := range residual {
			slope, curvature := residual[up]-r, max(k.diagonal[up]+k.diagonal[j]-2*own[j], 1e-12*k.diagonal[up])
			if h.weights[j] > least && slope*slope > most*curvature && curvature > 0 {
				down, most, shift = j, slope*slope/curvature, slope/curvature
			}
		}
		if down < 0 || ctx.Err() != nil {
			break
		}
		left := max(h.weights[down]-shift, least)
		shift = h.weights[down] - left
		h.weights[up], h.weights[down] = h.weights[up]+shift, left
		floats.AddScaled(residual, -shift, own)
		floats.AddScaled(residual, shift, k.column(ctx, down))
	}
	for at, i := range h.members {
		if change := h.weights[at] - before[at]; change != 0 && ctx.Err() == nil {
			floats.AddScaled(h.residual, -change, h.column(ctx, i))
		}
	}
}

// columns computes those of a kernel matrix, and keeps as many as fit a fixed memory.
type columns struct {
	processor
	x        *data.Matrix
	diagonal []float64

	space   *gram.Space[float64]
	panels  []gram.Panel[float64]
	source  gram.Sources[float64]
	kept    map[int][]float64
	scratch []float64
}

func (p processor) newColumns(k kernel.Kernel, x *data.Matrix) *columns {
	c := &columns{processor: p, x: x, diagonal: diagonalOf(k, x), space: gram.Measure(p.isa, k, x).Double(), kept: map[int][]float64{}}
	for rows := range slices.Chunk(seq.Range(0, len(c.diagonal)), c.space.PanelRows()) {
		c.panels = append(c.panels, gram.Panel[float64]{})
		c.space.Pack(&c.panels[len(c.panels)-1], x, rows)
	}
	return c
}

// column returns column i, which lasts at least until the next call.
func (c *columns) column(ctx context.Context, i int) []float64 {
	if column, kept := c.kept[i]; kept {
		return column
	}
	n, size := len(c.diagonal), c.space.PanelRows()
	if c.scratch == nil {
		c.scratch = make([]float64, len(c.panels)*size)
	}
	column := c.scratch[:n]
	c.space.Reset(&c.source, 1)
	c.space.Add(&c.source, c.x.Row(i))
	const together = 16 // panels, to be worth a thread
	// A caller that is cancelled drops its result, so the error can go.
	_ = c.threads.For(ctx, (len(c.panels)+together-1)/together, func(group int) {
		for p := group * together; p < min(len(c.panels), (group+1)*together); p++ {
			c.space.Block(c.scratch[p*size:], &c.panels[p], &c.source, 0, 1)
		}
	})
	if (len(c.kept)+1)*n <= maxWeights {
		c.kept[i], c.scratch = column, nil
	}
	return column
}

func (c *columns) forget(i int) {
	if column, kept := c.kept[i]; kept {
		c.scratch = column[:cap(column)]
		delete(c.kept, i)
	}
}

// diagonalOf returns K(x, x) for each row.
func diagonalOf(k kernel.Kernel, x *data.Matrix) []float64 {
	n, _ := x.Dims()
	diagonal := slices.Repeat([]float64{k.At(0)}, n)
	for i := 0; i < n && !k.Base().ShiftInvariant(); i++ {
		diagonal[i] = k.At(gram.Distance(x.Row(i), data.Row{}, false))
	}
	return diagonal
}
