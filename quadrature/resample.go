package quadrature

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// Resample draws atoms of mu with chances in proportion to the lengths of their
// weights, and gives each draw its own direction and an equal part of the total
// variation. After [Density.Sample] that is sampling importance resampling, SIR.
//
// With replacement it is unbiased, and has the error that [SamplingMMD] gives.
// Without, the points differ, which suits a [Refit]; but the weights are then
// biased unless the draws are far fewer than mu's [Measure.EffectiveSize].
// The atoms are in the order of their first draws.
func Resample(mu *Measure, draws int, replace bool, seed uint64) (*Measure, error) {
	atoms := mu.atomsOrNone()
	if atoms.Weights == nil || draws < 1 {
		return nil, diag.Errorf("resampling needs a measure, and at least one draw")
	}
	drawn := atoms.Draw(random.New(seed), draws, replace)
	return &Measure{atoms: *atoms.Resampled(drawn, nil)}, nil
}
