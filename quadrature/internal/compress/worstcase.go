package compress

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/norms"
)

// worstCase bounds the difference of two models' outputs f and g at every row, by
//
//	|f(x) - g(x)| <= MMD sqrt(K(x,x)) + |difference of the biases|.
//
// It returns nil unless both have the same bounded kernel.
func worstCase(ctx context.Context, full, small model.Parts, threads int) (*float64, error) {
	k := full.Expansion.Kernel
	bounded := full.Expansion.Feature == model.Section && k.Base().ShiftInvariant()
	if !bounded || full.Learned() || k.Rate() != small.Expansion.Kernel.Rate() {
		return nil, nil
	}
	f, g := byPairs(full), byPairs(small)
	distances, err := norms.MMD(ctx, f, g, threads)
	if err != nil {
		return nil, err
	}
	bound := 0.0
	for o, mmd := range distances {
		bound = max(bound, mmd*math.Sqrt(k.At(0))+math.Abs(f.Outputs[o].Bias-g.Outputs[o].Bias))
	}
	if full.Limits == nil && small.Limits != nil {
		beyond, err := beyondLimits(ctx, f, *small.Limits, threads)
		if err != nil {
			return nil, err
		}
		bound = max(bound, beyond)
	}
	if full.Task == model.Regress {
		bound *= full.Target.Spread
	}
	return &bound, nil
}

// beyondLimits bounds how far a regressor's output lies outside some limits. Only
// there can clamping another output to them take it further from this one.
func beyondLimits(ctx context.Context, f model.Expansion, l model.Limits, threads int) (float64, error) {
	own, err := norms.Of(ctx, f, threads)
	if err != nil {
		return 0, err
	}
	bias := f.Outputs[0].Bias
	return own[0].KernelNorm*math.Sqrt(f.Kernel.At(0)) + max(bias-l.High, l.Low-bias), nil
}

// byPairs returns a model's expansion, with a classifier's outputs for pairs of classes.
func byPairs(p model.Parts) model.Expansion {
	e := p.Expansion
	if p.PerClass {
		e.Outputs = pairs.Differences(e.Outputs)
	}
	return e
}
