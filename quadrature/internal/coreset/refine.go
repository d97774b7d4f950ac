package coreset

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// refineBudget bounds the swaps times the members times the candidates.
	refineBudget = 2e9
	// penaltyFactor is a refiner's penalty over the largest K(v, v).
	penaltyFactor = 10
	// leastPivot is the share of the penalty below which the updates' rounding swamps a pivot.
	leastPivot = 1e-8
	// leastSwapGain is the share by which a candidate must beat the member that it replaces.
	leastSwapGain = 1e-4
)

// A refiner exchanges a herd's members by what they gain once all the weights are
// refitted, which finds better rows than an exchange at fixed weights can.
//
// With G the members' kernel matrix, it keeps G^-1 itself by updates of rank one. A
// Cholesky factor would not do: any member may leave, and choosing its successor
// takes its row of G^-1 K at every candidate.
type refiner struct {
	columns     *columnCache
	leastWeight float64
	// penalty is added to the kernel and to t. That costs penalty (sum w - 1)^2, and
	// so holds the weights' sum near 1.
	penalty float64

	// These go by a member's slot, and are zero for one that is vacant.
	weights []float64  // G^-1 t
	inverse *mat.Dense // G^-1
	basis   *mat.Dense // G^-1 K(members, candidates)
	members []int

	// These go by candidate.
	unexplained []float64 // what the members' span leaves of K(v, v)
	residual    []float64 // t - K w
}

// refine does nothing if it would cost too much, or if the best weights are not
// all positive. That is so in few dimensions, where the herd is already very close.
func (h *herd) refine(ctx context.Context) {
	n := len(h.members)
	swaps := refinerSwaps(n, len(h.target))
	if swaps == 0 {
		return
	}
	f := newRefiner(h)
	for slot, i := range h.members {
		if !(f.unexplained[i] > f.pivotFloor()) || ctx.Err() != nil {
			return
		}
		f.fill(ctx, slot, i)
	}
	unchanged := 0 // slots in a row
	for slot := 0; unchanged < n && swaps > 0 && f.feasible() && ctx.Err() == nil; slot = (slot + 1) % n {
		i := f.successor(slot)
		if i < 0 {
			unchanged++
			continue
		}
		f.vacate(slot)
		f.fill(ctx, slot, i)
		unchanged = 0
		swaps--
	}
	if f.feasible() {
		floats.Scale(1/floats.Sum(f.weights), f.weights)
		h.replaceIfBetter(ctx, f.members, f.weights)
	}
}

// refinerSwaps returns the swaps that the budget allows, or 0 if that is not one for each member.
func refinerSwaps(members, candidates int) int {
	swaps := int(refineBudget/float64(members)/float64(candidates)) - members // which fill the slots
	if swaps < members {
		return 0
	}
	return swaps
}

// newRefiner returns a refiner whose slots are all vacant.
func newRefiner(h *herd) *refiner {
	n := len(h.members)
	f := &refiner{
		columns:     h.columns,
		leastWeight: h.leastWeight(),
		penalty:     penaltyFactor * slices.Max(h.diagonal),
		weights:     make([]float64, n),
		inverse:     mat.NewDense(n, n, nil),
		basis:       mat.NewDense(n, len(h.target), nil),
		members:     slices.Clone(h.members),
		unexplained: slices.Clone(h.diagonal),
		residual:    slices.Clone(h.target),
	}
	floats.AddConst(f.penalty, f.unexplained)
	floats.AddConst(f.penalty, f.residual)
	return f
}

func (f *refiner) pivotFloor() float64 { return leastPivot * f.penalty }

func (f *refiner) feasible() bool { return slices.Min(f.weights) >= f.leastWeight }

// successor returns the best candidate for a slot. It returns -1 if that is the
// slot's own member, or would leave some weight too small.
func (f *refiner) successor(slot int) int {
	w := f.weights[slot]
	pivot := f.inverse.At(slot, slot)
	basis := f.basis.RawRowView(slot)

	best := -1
	bestGain := (1 + leastSwapGain) * w * w / pivot
	var weight float64
	for i, b := range basis {
		// These are as they would be with the slot vacant.
		residual := f.residual[i] + b*w/pivot
		unexplained := f.unexplained[i] + b*b/pivot
		gainsMore := residual > 0 && unexplained > f.pivotFloor() && residual*residual > bestGain*unexplained
		if gainsMore && !slices.Contains(f.members, i) {
			best = i
			bestGain = residual * residual / unexplained
			weight = residual / unexplained
		}
	}
	if best < 0 || weight < f.leastWeight {
		return -1
	}
	for other, old := range f.weights {
		refitted := old - weight*f.basis.At(other, best) - f.inverse.At(slot, other)*(w-weight*basis[best])/pivot
		if other != slot && refitted < f.leastWeight {
			return -1
		}
	}
	return best
}

// vacate takes the member of a slot out, and refits the others.
func (f *refiner) vacate(slot int) {
	w := f.weights[slot]
	inverse := slices.Clone(f.inverse.RawRowView(slot))
	basis := slices.Clone(f.basis.RawRowView(slot))
	pivot := inverse[slot]
	for i, b := range basis {
		f.residual[i] += b * w / pivot
		f.unexplained[i] += b * b / pivot
	}
	for other, entry := range inverse {
		floats.AddScaled(f.basis.RawRowView(other), -entry/pivot, basis)
		floats.AddScaled(f.inverse.RawRowView(other), -entry/pivot, inverse)
		f.weights[other] -= entry / pivot * w
	}
	f.columns.forget(f.members[slot])
}

// fill puts candidate i in a vacant slot, and refits the others.
func (f *refiner) fill(ctx context.Context, slot, i int) {
	pivot := f.unexplained[i]
	weight := f.residual[i] / pivot
	column := slices.Clone(f.columns.column(ctx, i))
	floats.AddConst(f.penalty, column)

	orthogonal := slices.Clone(column) // to the members' span
	for other, member := range f.members {
		floats.AddScaled(orthogonal, -column[member], f.basis.RawRowView(other))
	}
	for v, b := range orthogonal {
		f.residual[v] -= weight * b
		f.unexplained[v] -= b * b / pivot
	}
	coefficients := mat.Col(nil, i, f.basis)
	coefficients[slot] = -1
	for other, entry := range coefficients {
		floats.AddScaled(f.basis.RawRowView(other), -entry/pivot, orthogonal)
		floats.AddScaled(f.inverse.RawRowView(other), entry/pivot, coefficients)
		f.weights[other] -= entry * weight
	}
	f.members[slot] = i
}
