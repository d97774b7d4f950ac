// Package norms measures the outputs of a model's expansion, each as a measure on its atoms.
package norms

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// Norms are those of one output, without its bias. Package quadrature describes them.
type Norms struct {
	TotalVariation float64
	KernelNorm     float64
}

// Of returns the norms of each output.
func Of(ctx context.Context, e model.Expansion, threads int) ([]Norms, error) {
	return newDifference(e).norms(ctx, threads)
}

// MMD returns the kernel norm of each output of a - b.
func MMD(ctx context.Context, a, b model.Expansion, threads int) ([]float64, error) {
	sameKernel := a.Feature != model.Section || a.Kernel.String() == b.Kernel.String()
	if a.Feature != b.Feature || len(a.Outputs) != len(b.Outputs) || !sameKernel {
		return nil, errors.New("the expansions differ in their feature, kernel or number of outputs")
	}
	norms, err := newDifference(a, b).norms(ctx, threads)
	if err != nil {
		return nil, err
	}
	distances := make([]float64, len(norms))
	for o, n := range norms {
		distances[o] = n.KernelNorm
	}
	return distances, nil
}

func (d *difference) norms(ctx context.Context, threads int) ([]Norms, error) {
	host, err := gram.NewHost(threads)
	if err != nil {
		return nil, err
	}
	norms := make([]Norms, d.outputs)
	var ownPairs float64 // of the points that each output uses, added up
	re := make([]float64, d.size)
	im := make([]float64, d.size)
	for o := range norms {
		used := d.addWeights(re, im, o)
		for _, j := range used {
			norms[o].TotalVariation += math.Hypot(re[j], im[j])
			re[j], im[j] = 0, 0
		}
		norms[o].KernelNorm = math.NaN()
		ownPairs += float64(len(used)) * float64(len(used))
	}
	if d.kernel.Base() == kernel.Sigmoid || d.kernel.Base() == kernel.Precomputed {
		return norms, nil
	}
	for outputs := range slices.Chunk(seq.Range(0, d.outputs), d.outputsPerPass(ownPairs)) {
		kernelNorms, err := d.kernelNorms(ctx, host, outputs)
		if err != nil {
			return nil, err
		}
		for at, o := range outputs {
			norms[o].KernelNorm = kernelNorms[at]
		}
	}
	return norms, nil
}

// outputsPerPass is as many as memory allows, which then share a pass over all pairs
// of points. But it is 1 if a pass for each output over its own pairs costs less.
func (d *difference) outputsPerPass(ownPairs float64) int {
	n := float64(d.size)
	valueCost := measure.ValueCost(d.points)
	together := max(1, min(d.outputs, measure.MaxHeldNumbers/(1+2*d.size)))
	if ownPairs*valueCost < n*n*float64(d.outputs)*(1+valueCost/float64(together)) {
		return 1
	}
	return together
}

// kernelNorms returns the norms of some outputs, in one pass.
func (d *difference) kernelNorms(ctx context.Context, host gram.Host, outputs []int) ([]float64, error) {
	var vectors [][]float64 // each output's real weights, and for waves then its imaginary ones
	var used []int
	for _, o := range outputs {
		re := make([]float64, d.size)
		vectors = append(vectors, re)
		var im []float64
		if d.feature == model.Fourier {
			im = make([]float64, d.size)
			vectors = append(vectors, im)
		}
		used = d.addWeights(re, im, o)
	}
	points := d.points
	if len(outputs) == 1 && len(used) < d.size {
		points = points.Select(used)
		for at, weights := range vectors {
			vectors[at] = seq.Pick(weights, used)
		}
	}
	forms, err := host.Operator(gram.Map{Kernel: d.kernel}, gram.Points{X: points}).QuadraticForms(ctx, vectors, nil)
	if err != nil {
		return nil, err
	}
	parts := len(vectors) / len(outputs)
	norms := make([]float64, len(outputs))
	for at, form := range forms {
		norms[at/parts] = math.Hypot(norms[at/parts], math.Sqrt(max(form, 0)))
	}
	return norms, nil
}
