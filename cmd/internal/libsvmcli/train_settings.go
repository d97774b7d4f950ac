package libsvmcli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// This file turns svm-train's flags into the library's settings.

func (f *trainFlags) task() model.Task {
	switch f.svmType {
	case cSVC, nuSVC:
		return model.Classify
	case oneClass:
		return model.Novelty
	}
	return model.Regress
}

func (f *trainFlags) base() kernel.Base {
	return [...]kernel.Base{
		linearKernel:      kernel.Linear,
		polynomialKernel:  kernel.Poly,
		radialKernel:      kernel.Gaussian,
		sigmoidKernel:     kernel.Sigmoid,
		precomputedKernel: kernel.Precomputed,
	}[f.kernelType]
}

// kernel returns the kernel, without its rate.
func (f *trainFlags) kernel() (kernel.Kernel, error) {
	spec := fmt.Sprintf("%v,depth=%d", f.base(), f.depth)
	if f.kernelType == polynomialKernel {
		spec += fmt.Sprintf(",degree=%d", f.degree)
	}
	if f.coef0 != 0 && (f.kernelType == polynomialKernel || f.kernelType == sigmoidKernel) {
		spec += fmt.Sprintf(",offset=%v", f.coef0)
	}
	return kernel.Parse(spec)
}

// ratedKernel gives p's kernel its rate. Under layers the default is LIBSVM's divided by
// their slope, or for a dot product the library's, with its offset.
func (f *trainFlags) ratedKernel(p *problem.Problem) (kernel.Kernel, error) {
	k := p.Settings.Kernel
	switch {
	case f.depth == 0 && !f.usesGamma():
		return k.WithRate(1)
	case f.gamma != 0:
		return k.WithRate(f.gamma)
	case f.depth > 0 && !k.Base().ShiftInvariant():
		return p.Rated(p.WithOffset(k))
	}
	layout, _ := p.Encoding.Layout()
	largestIndex := max(layout.FirstIndex+layout.Width-1, 1)
	return k.WithRate(1 / float64(largestIndex) / k.Slope())
}

// classWeights returns the weights of -w by label, and warns of those that have no effect.
func (f *trainFlags) classWeights(c *console, y []float64) map[string]float64 {
	weights := map[string]float64{}
	for _, label := range slices.Sorted(maps.Keys(f.weights)) {
		switch {
		case !slices.Contains(y, float64(label)):
			c.warn(diag.Warnf("class label %d specified in weight is not found", label))
		case f.svmType == nuSVC:
			c.warn(diag.Warnf("-w has no effect on nu-SVC"))
		default:
			weights[strconv.Itoa(label)] = f.weights[label]
		}
	}
	return weights
}

// trial has only the numbers that the type of machine uses.
func (f *trainFlags) trial() fit.Trial {
	trial := fit.Trial{Tolerance: f.tolerance}
	if f.usesNu() {
		trial.Nu = f.nu
	}
	if f.usesCost() {
		trial.Cost = f.cost
	}
	if f.svmType == epsilonSVR {
		trial.Epsilon = &f.epsilon
	}
	return trial
}

// budget gives -m to the kernel values.
func (f *trainFlags) budget(p *problem.Problem) fit.Budget {
	b := fit.CacheBudget(p, f.megabytes)
	b.Threads = f.threads
	b.Once = !f.crossValidate && f.probability == 0
	return b
}
