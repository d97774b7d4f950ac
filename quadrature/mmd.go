package quadrature

import (
	"context"
	"errors"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
)

var errNotFinite = errors.New("a kernel, feature or target gave a value that is not finite; check that the points have the length it expects, and are not too large for it")

// Inner returns <mu, nu> = sum_ij conj(w_i) K(v_i, v'_j) u_j, summed over the
// components. Its memory is linear in the number of atoms.
func Inner(ctx context.Context, k Kernel, mu, nu *Measure) (complex128, error) {
	p, err := newProcessor(0)
	if err = errors.Join(err, checkMeasures(k, mu, nu)); err != nil {
		return 0, err
	}
	return p.inner(ctx, k, mu, nu)
}

// Norm returns the root of <mu, mu>.
func Norm(ctx context.Context, k Kernel, mu *Measure) (float64, error) {
	p, err := newProcessor(0)
	if err = errors.Join(err, checkMeasures(k, mu)); err != nil {
		return 0, err
	}
	squared, err := p.squaredNorm(ctx, k, mu)
	return math.Sqrt(squared), err
}

// MMD returns the maximum mean discrepancy, which is the [Norm] of mu - nu: the
// most by which they differ on any function of norm 1 in the kernel's space.
//
// Rounding limits it to about 1e-8 of the total variation. A [RealKernel] of a
// distance, without polynomial layers, keeps its digits for close atoms too.
func MMD(ctx context.Context, k Kernel, mu, nu *Measure) (float64, error) {
	if err := checkMeasures(k, mu, nu); err != nil {
		return 0, err
	}
	return Norm(ctx, k, mu.minus(nu))
}

func (p processor) inner(ctx context.Context, k Kernel, mu, nu *Measure) (sum complex128, err error) {
	embedded, err := p.embed(ctx, k, nu, mu.points)
	if err != nil {
		return 0, err
	}
	for o, weights := range mu.weights {
		for i, w := range weights {
			sum += cmplx.Conj(w) * embedded[o].at(i)
		}
	}
	return sum, nil
}

// fewAtoms is the number below which packing rows for the vector routines does not pay.
const fewAtoms = 8

// embed returns the embedding of mu at the points, by component.
func (p processor) embed(ctx context.Context, k Kernel, mu *Measure, points [][]float64) ([]vector, error) {
	if own, ok := k.(realKernel); ok && min(mu.Len(), len(points)) >= fewAtoms && len(points[0]) == len(mu.points[0]) {
		weights := make([]vector, len(mu.weights))
		for o, w := range mu.weights {
			weights[o] = vectorOf(w)
		}
		sums, _, err := p.sections(own.Kernel, denseRows(mu.points)).complexSums(ctx, atomSet{x: denseRows(points)}, weights, nil)
		return sums, err
	}
	return p.tabulate(ctx, len(mu.weights), points, func(v []float64) []complex128 { return mu.Eval(k, v) })
}

// tabulate returns each of the components of f at the points.
func (p processor) tabulate(ctx context.Context, components int, points [][]float64, f func(v []float64) []complex128) ([]vector, error) {
	const piece = 16
	values := grid[complex128](components, len(points))
	err := p.threads.For(ctx, (len(points)+piece-1)/piece, func(at int) {
		for i := at * piece; i < min(len(points), (at+1)*piece); i++ {
			value := f(points[i])
			for o := range values {
				if values[o][i] = cmplx.NaN(); len(value) == components {
					values[o][i] = value[o]
				}
			}
		}
	})
	vectors := make([]vector, components)
	for o := range vectors {
		if vectors[o] = vectorOf(values[o]); err == nil && !vectors[o].finite() {
			err = errNotFinite
		}
	}
	return vectors, err
}

// complexSums is [sweeper.sums] for complex weights, with the squares apart.
func (s *sweeper) complexSums(ctx context.Context, atoms atomSet, weights []vector, shares []float64) (sums []vector, squares []float64, err error) {
	var parts [][]float64
	for _, w := range weights {
		parts = append(parts, w.parts()...)
	}
	if parts, err = s.sums(ctx, atoms, parts, shares); err != nil {
		return nil, nil, err
	}
	for _, part := range parts {
		if !allFinite(part) {
			return nil, nil, errNotFinite
		}
	}
	for _, w := range weights {
		sum := vector{re: parts[0]}
		if w.im != nil {
			sum.im = parts[1]
		}
		sums, parts = append(sums, sum), parts[len(w.parts()):]
	}
	if shares != nil {
		squares = parts[0]
	}
	return sums, squares, nil
}

func (p processor) squaredNorm(ctx context.Context, k Kernel, mu *Measure) (float64, error) {
	own, ok := k.(realKernel)
	if !ok || mu.Len() == 0 {
		squared, err := p.inner(ctx, k, mu, mu)
		return max(real(squared), 0), err
	}
	var parts [][]float64
	for _, w := range mu.weights {
		parts = append(parts, vectorOf(w).parts()...)
	}
	forms, err := p.sections(own.Kernel, denseRows(mu.points)).forms(ctx, parts)
	if err == nil && !allFinite(forms) {
		err = errNotFinite
	}
	if err != nil {
		return 0, err
	}
	squared, variation := floats.Sum(forms), mu.TotalVariation()
	if squared < 1e-8*variation*variation && own.Base().ShiftInvariant() && own.Layer() == nil {
		return p.closeSquaredNorm(ctx, own.Kernel, mu)
	}
	return max(squared, 0), nil
}

// closeSquaredNorm is slower, but has no cancellation between close atoms:
//
//	<mu, mu> = |sum_j w_j|^2 + sum_ij conj(w_i) w_j (K_ij - 1).
func (p processor) closeSquaredNorm(ctx context.Context, k kernel.Kernel, mu *Measure) (float64, error) {
	var tower []float64
	for depth := range k.Depth() {
		upTo, _ := k.WithDepth(depth + 1) // no deeper than k, so valid
		tower = append(tower, upTo.LogDivisor())
	}
	sum, err := p.inner(ctx, Func(func(v, w []float64) complex128 {
		distance := gram.Distance(data.Row{Values: v}, data.Row{Values: w}, k.Base() == kernel.L1)
		if k.Base() == kernel.L2 {
			distance = math.Sqrt(distance)
		}
		fall := math.Expm1(-k.Rate() * distance)
		for _, c := range tower {
			fall = math.Expm1(c * fall)
		}
		return complex(fall, 0)
	}), mu, mu)
	mass := mu.Eval(Func(func(_, _ []float64) complex128 { return 1 }), nil)
	return max(real(sum+inner(mass, mass)), 0), err
}
