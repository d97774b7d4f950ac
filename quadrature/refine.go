package quadrature

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A refiner exchanges a herd's members by what they gain once all the weights are
// refitted, which finds better rows than an exchange at fixed weights can. With G
// the members' kernel matrix it keeps the following, by updates of rank one.
type refiner struct {
	*herd
	// lift is added to the kernel and to t. That costs lift (sum w - 1)^2, and so
	// holds the weights' sum near 1.
	lift float64

	inverse [][]float64 // G^-1, with zeros for a vacant place
	basis   [][]float64 // G^-1 K(members, v), by member and then by candidate
	left    []float64   // K(v, v) beside the members' span
	w, r    []float64   // G^-1 t, and t - K w at the candidates
	chosen  []int
}

// refine does nothing if it would cost too much, or if the best weights are not
// all positive. That is so in few dimensions, where the herd is already very close.
func (h *herd) refine(ctx context.Context) {
	const budget = 2e9
	n, size := len(h.members), len(h.target)
	swaps := int(budget / float64(n) / float64(size))
	if swaps < 2*n {
		return
	}
	f := &refiner{
		herd: h, lift: 10 * slices.Max(h.diagonal), inverse: grid[float64](n, n), basis: grid[float64](n, size),
		left: slices.Clone(h.diagonal), w: make([]float64, n), r: slices.Clone(h.target), chosen: slices.Clone(h.members),
	}
	floats.AddConst(f.lift, f.left)
	floats.AddConst(f.lift, f.r)
	for at, i := range h.members {
		if !(f.left[i] > f.floor()) || ctx.Err() != nil {
			return
		}
		f.fill(ctx, at, i)
	}
	for at, idle := 0, 0; idle < n && swaps > n && ctx.Err() == nil && slices.Min(f.w) >= h.leastWeight(); at = (at + 1) % n {
		if idle++; f.swap(ctx, at) {
			idle, swaps = 0, swaps-1
		}
	}
	if slices.Min(f.w) >= h.leastWeight() {
		floats.Scale(1/floats.Sum(f.w), f.w)
		h.adopt(ctx, f.chosen, f.w)
	}
}

// floor is the least diagonal that the updates' rounding leaves meaningful.
func (f *refiner) floor() float64 { return 1e-8 * f.lift }

// swap gives a place to the best candidate, unless that is its member or would leave a weight too small.
func (f *refiner) swap(ctx context.Context, at int) bool {
	pivot, own := f.inverse[at][at], f.basis[at]
	best, most, weight := -1, (1+1e-4)*f.w[at]*f.w[at]/pivot, 0.0
	for i, b := range own {
		r, left := f.r[i]+b*f.w[at]/pivot, f.left[i]+b*b/pivot
		if r > 0 && left > f.floor() && r*r > most*left && !slices.Contains(f.chosen, i) {
			best, most, weight = i, r*r/left, r/left
		}
	}
	if best < 0 || weight < f.leastWeight() {
		return false
	}
	for l, w := range f.w {
		if l != at && w-weight*f.basis[l][best]-f.inverse[at][l]*(f.w[at]-weight*own[best])/pivot < f.leastWeight() {
			return false
		}
	}
	f.vacate(at)
	f.fill(ctx, at, best)
	return true
}

// vacate takes the member at a place out.
func (f *refiner) vacate(at int) {
	line, own, w := slices.Clone(f.inverse[at]), slices.Clone(f.basis[at]), f.w[at]
	for i, b := range own {
		f.r[i], f.left[i] = f.r[i]+b*w/line[at], f.left[i]+b*b/line[at]
	}
	for l, entry := range line {
		floats.AddScaled(f.basis[l], -entry/line[at], own)
		floats.AddScaled(f.inverse[l], -entry/line[at], line)
		f.w[l] -= entry / line[at] * w
	}
	f.forget(f.chosen[at])
}

// fill puts candidate i in a vacant place.
func (f *refiner) fill(ctx context.Context, at, i int) {
	column := slices.Clone(f.column(ctx, i))
	floats.AddConst(f.lift, column)
	own, line, left, weight := slices.Clone(column), across(f.basis, i), f.left[i], f.r[i]/f.left[i]
	for l, member := range f.chosen {
		floats.AddScaled(own, -column[member], f.basis[l])
	}
	for v, b := range own {
		f.r[v], f.left[v] = f.r[v]-weight*b, f.left[v]-b*b/left
	}
	line[at], f.chosen[at] = -1, i
	for l, entry := range line {
		floats.AddScaled(f.basis[l], -entry/left, own)
		floats.AddScaled(f.inverse[l], entry/left, line)
		f.w[l] -= entry * weight
	}
}

// adopt takes other members and weights, if they are closer to the target.
func (h *herd) adopt(ctx context.Context, members []int, weights []float64) {
	other := *h
	other.members, other.weights, other.residual, other.taken = members, weights, slices.Clone(h.target), make([]bool, len(h.taken))
	for at, i := range members {
		floats.AddScaled(other.residual, -weights[at], h.column(ctx, i))
		other.taken[i] = true
	}
	if other.objective() < h.objective() {
		*h = other
	}
}
