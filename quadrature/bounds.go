package quadrature

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/rkhs"
)

// ValueBound bounds the size of a network's value by its measure's [Norm], and so
// the difference of two networks by their [MMD]:
//
//	|S[mu](x)| <= featureNorm * norm.
//
// It assumes that conj(phi(x; .)) lies in the kernel's space, with at most that
// norm. For the kernel's own sections featureNorm is sqrt(K(x, x)). Waves and
// neurons do not decay in v, so under a Gaussian kernel it is infinite; for
// waves see [WaveBound].
func ValueBound(featureNorm, norm float64) float64 { return featureNorm * norm }

// WaveBound bounds the root mean square difference of two networks of [Wave]
// features. It assumes that the inputs' density is nowhere more than ratio times
// that of Normal(0, tau^2 I), and is exact for that density itself, at ratio 1.
func WaveBound(ctx context.Context, mu, nu *Measure, tau, ratio float64) (float64, error) {
	k, err := kernel.Kernel{}.WithRate(tau * tau / 2)
	if err != nil || !(ratio >= 1) {
		return 0, diag.Errorf("tau must be finite and not 0, and the ratio at least 1, unlike %v and %v", tau, ratio)
	}
	mmd, err := MMD(ctx, RealKernel(k), mu, nu)
	return math.Sqrt(ratio) * mmd, err
}

// InclusionBound bounds a measure's [Norm] under the first kernel by that under
// the second, times the root of their inclusion constant (see [rkhs.Compare]). It
// is +Inf unless the first kernel's space is known to lie in the second's.
func InclusionBound(ctx context.Context, first, second kernel.Kernel, mu *Measure) (float64, error) {
	norm, err := Norm(ctx, RealKernel(second), mu)
	if err != nil || mu.Len() == 0 {
		return 0, err
	}
	settings := rkhs.Settings{Dim: mu.atoms.Dim()}
	inside, err := rkhs.New(first, settings)
	if err != nil {
		return 0, err
	}
	outside, err := rkhs.New(second, settings)
	if err != nil {
		return 0, err
	}
	inclusion, err := rkhs.Compare(inside, outside)
	if inclusion.Included != rkhs.Yes {
		return math.Inf(1), err
	}
	return math.Exp(inclusion.Constant.Log/2 + math.Log(norm)), err
}

// VariationBound bounds a measure's [Norm] by sum_j |w_j| sqrt(K(v_j, v_j)), in
// linear time. That is at most its total variation times the largest such root.
func VariationBound(k Kernel, mu *Measure) (float64, error) {
	return sumOverDiagonal(k, mu, math.Sqrt)
}

// sumOverDiagonal returns sum_j |w_j| f(K(v_j, v_j)).
func sumOverDiagonal(k Kernel, mu *Measure, f func(float64) float64) (sum float64, err error) {
	if err := checkMeasures(k, mu); err != nil {
		return 0, err
	}
	for j, size := range mu.atoms.Sizes() {
		v := mu.atoms.Points[j]
		sum += size * f(real(k.Eval(v, v)))
	}
	if !number.Finite(sum) {
		return 0, measure.ErrNotFinite
	}
	return sum, nil
}

// SamplingMMD returns the root mean square [MMD] between mu and so many
// independent draws of [Resample]. It is exact:
//
//	E MMD^2 = (TV^2 E K(v, v) - <mu, mu>) / draws.
func SamplingMMD(ctx context.Context, k Kernel, mu *Measure, draws int) (float64, error) {
	diagonal, err := sumOverDiagonal(k, mu, math.Abs)
	if err != nil {
		return 0, err
	}
	if draws < 1 {
		return 0, diag.Errorf("sampling needs at least one draw")
	}
	norm, err := Norm(ctx, k, mu)
	return math.Sqrt(max(mu.TotalVariation()*diagonal-norm*norm, 0) / float64(draws)), err
}

// BarronBound returns a root mean square error that some network of so many atoms
// reaches. It assumes a function of root mean square functionRMS, given by a
// measure of that total variation, over features of root mean square at most featureRMS.
func BarronBound(totalVariation, featureRMS, functionRMS float64, atoms int) float64 {
	size := totalVariation * featureRMS
	return math.Sqrt(max(size*size-functionRMS*functionRMS, 0) / float64(atoms))
}

// UniformBound bounds the expected largest error, over all inputs, of so many
// independent draws of [Resample]. It assumes what [ValueBound] does, at every
// input. The mean of K(v, v) over the draws is meanDiagonal.
func UniformBound(totalVariation, featureNorm, meanDiagonal float64, draws int) float64 {
	return featureNorm * totalVariation * math.Sqrt(meanDiagonal/float64(draws))
}
