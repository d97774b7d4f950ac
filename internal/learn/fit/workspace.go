package fit

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/smo"
)

// A workspace is the memory in which one thread solves small duals, one after another,
// without allocating. A large dual has a nil workspace, which takes fresh memory.
type workspace struct {
	solver smo.SmallSolver
	matrix smo.Stored
	// These are the values between a tile's bundles, and their transpose.
	between, mirrored smo.Block

	floatArena arena[float64]
	intArena   arena[int]
	rowArena   arena[int32]
}

// reset frees what the last dual took.
func (w *workspace) reset() {
	w.floatArena.used = 0
	w.intArena.used = 0
	w.rowArena.used = 0
}

// floats returns n zeros, which are valid until the next reset.
func (w *workspace) floats(n int) []float64 {
	if w == nil {
		return make([]float64, n)
	}
	return w.floatArena.take(n)
}

// ints is floats for ints.
func (w *workspace) ints(n int) []int {
	if w == nil {
		return make([]int, n)
	}
	return w.intArena.take(n)
}

// rows is floats for the rows of an [Output].
func (w *workspace) rows(n int) []int32 {
	if w == nil {
		return make([]int32, n)
	}
	return w.rowArena.take(n)
}

// solve runs the solver that suits the dual's size.
func (w *workspace) solve(ctx context.Context, p smo.Problem, k smo.Kernel) smo.Solution {
	if w == nil {
		return smo.Solve(ctx, new(p), k)
	}
	return w.solver.Solve(ctx, p, k)
}

// An arena cuts many short slices out of one allocation.
type arena[T any] struct {
	memory []T
	used   int
}

// take returns n zeros.
func (a *arena[T]) take(n int) []T {
	if a.used+n > len(a.memory) {
		a.memory = make([]T, max(2*len(a.memory), n))
		a.used = 0
	}
	taken := a.memory[a.used:][:n:n]
	a.used += n
	clear(taken)
	return taken
}

// clone returns a copy of the values.
func (a *arena[T]) clone(values []T) []T { return append(a.take(len(values))[:0], values...) }
