package coreset

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A herd is a probability measure on a few distinct candidates, which minimises
//
//	MMD^2 - |target|^2 = w'Kw - 2 w't.
//
// It picks its members by kernel herding, and then in turn exchanges them for better
// candidates and shifts weight between them. None of those later steps raises the MMD.
type herd struct {
	host       gram.Host
	kernel     kernel.Kernel
	candidates *data.Matrix
	columns    *columnCache
	count      func(pairs int)

	// These have an element for each candidate.
	diagonal []float64
	target   []float64 // t
	residual []float64 // t - Kw
	isMember []bool

	members []int
	weights []float64
}

// newHerd returns an empty herd. Each of its caches keeps at most so many numbers.
func newHerd(
	host gram.Host, k kernel.Kernel, candidates *data.Matrix, target []float64, cached int, count func(pairs int),
) *herd {
	return &herd{
		host:       host,
		kernel:     k,
		candidates: candidates,
		columns:    newColumnCache(host, k, candidates, cached),
		count:      count,
		diagonal:   gram.Diagonal(k, candidates),
		target:     target,
		residual:   slices.Clone(target),
		isMember:   make([]bool, len(target)),
	}
}

// run finds n members and their weights, unless ctx ends. It returns the objective
// after each of the first choices.
func (h *herd) run(ctx context.Context, n int, equalWeights bool) []float64 {
	objectives := h.pick(ctx, n)
	h.improve(ctx, equalWeights)
	if !equalWeights && ctx.Err() == nil {
		h.refine(ctx)
	}
	return objectives
}

func (h *herd) objective() float64 {
	var sum float64
	for at, i := range h.members {
		sum -= h.weights[at] * (h.target[i] + h.residual[i])
	}
	return sum
}

// score says how much a new weight w at candidate i lowers the objective, divided by 2 w.
func (h *herd) score(i int, w float64) float64 { return h.residual[i] - w*h.diagonal[i]/2 }

// best returns the candidate outside the herd with the best score, or -1 if there is none.
func (h *herd) best(w float64) int {
	best, highest := -1, math.Inf(-1)
	for i, isMember := range h.isMember {
		if score := h.score(i, w); !isMember && (score > highest || best < 0) {
			best, highest = i, score
		}
	}
	return best
}

// pick adds n members at equal weights, each the one that leaves the least error.
func (h *herd) pick(ctx context.Context, n int) (objectives []float64) {
	for j := 1; j <= n && ctx.Err() == nil; j++ {
		w := 1 / float64(j)
		floats.Scale(1-w, h.residual)
		floats.AddScaled(h.residual, w, h.target)
		i := h.best(w)
		floats.AddScaled(h.residual, -w, h.columns.column(ctx, i))
		h.isMember[i] = true
		h.members = append(h.members, i)
		h.weights = append(h.weights, 0)
		for at := range h.weights {
			h.weights[at] = w
		}
		objectives = append(objectives, h.objective())
		h.count(len(h.target))
	}
	return objectives
}

// improve takes rounds of exchanges and new weights while they gain, within a budget.
func (h *herd) improve(ctx context.Context, equalWeights bool) {
	const (
		budget     = 1e11 // multiplications
		updateCost = 48   // of the passes over the residual, in multiplications a candidate
		maxRounds  = 100
		leastGain  = 1e-4 // of a round, as a share of all the rounds' gain
	)
	roundCost := float64(len(h.members)) * float64(len(h.target)) * (measure.ValueCost(h.candidates) + updateCost)
	var totalGain float64
	for range int(min(max(budget/roundCost, 1), maxRounds)) {
		before := h.objective()
		h.exchange(ctx)
		if !equalWeights {
			h.reweigh(ctx)
		}
		gain := before - h.objective()
		totalGain += gain
		if !(gain > leastGain*totalGain) || ctx.Err() != nil {
			return
		}
	}
}

// exchange moves each member in turn, with its weight, to the best candidate for it.
func (h *herd) exchange(ctx context.Context) {
	for at := 0; at < len(h.members) && ctx.Err() == nil; at++ {
		old, w := h.members[at], h.weights[at]
		floats.AddScaled(h.residual, w, h.columns.column(ctx, old))
		if i := h.best(w); i >= 0 && h.score(i, w) > h.score(old, w) {
			h.columns.forget(old)
			h.isMember[old] = false
			h.isMember[i] = true
			h.members[at] = i
		}
		floats.AddScaled(h.residual, -w, h.columns.column(ctx, h.members[at]))
		h.count(len(h.target))
	}
}

// leastWeight is a hundredth of an equal share, so that every member counts.
func (h *herd) leastWeight() float64 { return 0.01 / float64(len(h.members)) }

// reweigh shifts weight between pairs of members, by sequential minimal optimisation.
func (h *herd) reweigh(ctx context.Context) {
	const (
		stepsPerMember = 50
		budget         = 1 << 25 // steps times members
	)
	n := len(h.members)
	columns := newColumnCache(h.host, h.kernel, h.candidates.Select(h.members), h.columns.room)
	diagonal := seq.Pick(h.diagonal, h.members)
	residual := seq.Pick(h.residual, h.members)
	before := slices.Clone(h.weights)
	for range min(stepsPerMember*n, budget/n) {
		up := floats.MaxIdx(residual)
		upColumn := columns.column(ctx, up)
		down, shift := h.bestDonor(up, upColumn, diagonal, residual)
		if down < 0 || ctx.Err() != nil {
			break
		}
		left := max(h.weights[down]-shift, h.leastWeight())
		shift = h.weights[down] - left
		h.weights[up] += shift
		h.weights[down] = left
		floats.AddScaled(residual, -shift, upColumn)
		floats.AddScaled(residual, shift, columns.column(ctx, down))
	}
	for at, i := range h.members {
		if change := h.weights[at] - before[at]; change != 0 && ctx.Err() == nil {
			floats.AddScaled(h.residual, -change, h.columns.column(ctx, i))
		}
	}
}

// bestDonor returns the member whose weight gains most by a move to member up, or -1,
// and the best amount to move. The slices have an element for each member.
func (h *herd) bestDonor(up int, upColumn, diagonal, residual []float64) (down int, shift float64) {
	const leastCurvature = 1e-12 // as a share of the diagonal
	least := h.leastWeight()
	down = -1
	var bestGain float64
	for j, r := range residual {
		slope := residual[up] - r
		curvature := max(diagonal[up]+diagonal[j]-2*upColumn[j], leastCurvature*diagonal[up])
		if h.weights[j] > least && slope*slope > bestGain*curvature && curvature > 0 {
			down = j
			bestGain = slope * slope / curvature
			shift = slope / curvature
		}
	}
	return down, shift
}

// replaceIfBetter takes other members and weights, if they are closer to the target.
func (h *herd) replaceIfBetter(ctx context.Context, members []int, weights []float64) {
	other := *h
	other.members = members
	other.weights = weights
	other.residual = slices.Clone(h.target)
	other.isMember = make([]bool, len(h.target))
	for at, i := range members {
		floats.AddScaled(other.residual, -weights[at], h.columns.column(ctx, i))
		other.isMember[i] = true
	}
	if other.objective() < h.objective() {
		*h = other
	}
}
