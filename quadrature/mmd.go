package quadrature

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// Inner returns <mu, nu> = sum_ij conj(w_i) K(v_i, v'_j) u_j, summed over the
// components. Its memory is linear in the number of atoms.
func Inner(ctx context.Context, k Kernel, mu, nu *Measure) (complex128, error) {
	if err := checkMeasures(k, mu, nu); err != nil {
		return 0, err
	}
	host, err := gram.NewHost(0)
	if err != nil {
		return 0, err
	}
	return measure.Inner(ctx, host, k, &mu.atoms, &nu.atoms)
}

// Norm returns the root of <mu, mu>.
func Norm(ctx context.Context, k Kernel, mu *Measure) (float64, error) {
	if err := checkMeasures(k, mu); err != nil {
		return 0, err
	}
	host, err := gram.NewHost(0)
	if err != nil {
		return 0, err
	}
	squared, err := measure.SquaredNorm(ctx, host, k, &mu.atoms)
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
	return Norm(ctx, k, &Measure{atoms: *mu.atoms.Minus(&nu.atoms)})
}
