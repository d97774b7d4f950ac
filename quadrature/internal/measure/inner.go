package measure

import (
	"context"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// cancellation is the share of the squared total variation below which a squared
// norm has lost half its digits.
const cancellation = 1e-8

// Inner returns <mu, nu> = sum_ij conj(w_i) K(v_i, v'_j) u_j, summed over the components.
func Inner(ctx context.Context, host gram.Host, k Kernel, mu, nu *Measure) (complex128, error) {
	embedding, err := Embed(ctx, host, k, nu, mu.Points)
	if err != nil {
		return 0, err
	}
	var sum complex128
	for o, weights := range mu.Weights {
		for i, w := range weights {
			sum += cmplx.Conj(w) * embedding[o].At(i)
		}
	}
	return sum, nil
}

// SquaredNorm returns <mu, mu>.
func SquaredNorm(ctx context.Context, host gram.Host, k Kernel, mu *Measure) (float64, error) {
	builtIn, isBuiltIn := k.(Real)
	if !isBuiltIn || mu.Len() == 0 {
		squared, err := Inner(ctx, host, k, mu, mu)
		return max(real(squared), 0), err
	}
	var parts [][]float64
	for _, w := range mu.Weights {
		parts = append(parts, cplx.VectorOf(w).Parts()...)
	}
	forms, err := builtIn.operator(host, mu).QuadraticForms(ctx, parts, nil)
	if err != nil {
		return 0, err
	}
	if !number.AllFinite(forms...) {
		return 0, ErrNotFinite
	}
	squared := floats.Sum(forms)
	variation := mu.TotalVariation()
	hasUnitDiagonal := builtIn.Kernel.Base().ShiftInvariant() && builtIn.Kernel.Layer() == nil
	if hasUnitDiagonal && squared < cancellation*variation*variation {
		return accurateSquaredNorm(ctx, host, builtIn.Kernel, mu)
	}
	return max(squared, 0), nil
}

// accurateSquaredNorm is slower, but has no cancellation between close atoms:
//
//	<mu, mu> = |sum_j w_j|^2 + sum_ij conj(w_i) w_j (K_ij - 1).
func accurateSquaredNorm(ctx context.Context, host gram.Host, k kernel.Kernel, mu *Measure) (float64, error) {
	sum, err := Inner(ctx, host, minusOne(k), mu, mu)
	one := Func(func(_, _ []float64) complex128 { return 1 })
	mass := mu.Eval(one, nil)
	return max(real(sum+cplx.Dot(mass, mass)), 0), err
}

// minusOne returns K - 1 with all its digits, for a kernel of a distance with exponential layers.
func minusOne(k kernel.Kernel) Func {
	return func(v, w []float64) complex128 {
		distance := gram.Distance(rows.Row{Values: v}, rows.Row{Values: w}, k.Base() == kernel.L1)
		if k.Base() == kernel.L2 {
			distance = math.Sqrt(distance)
		}
		value := math.Expm1(-k.Rate() * distance)
		for _, c := range tower.Constants(k.Depth()) {
			value = math.Expm1(c * value)
		}
		return complex(value, 0)
	}
}
