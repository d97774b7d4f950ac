package model

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/pairs"
)

// A DecisionRule has a calibrated classifier answer by its probabilities, whether or not
// it is asked for them. The label is the one whose probability times its weight is largest.
type DecisionRule struct {
	// ClassWeights has one for each label: the cost of missing a row of that class.
	ClassWeights []float64 `json:"class_weights"`
}

func (r *DecisionRule) check(p *Parts) error {
	if p.Task != Classify || p.Calibration == nil {
		return diag.Errorf("only a calibrated classifier can have a decision rule")
	}
	weights := r.ClassWeights
	if len(weights) != len(p.Labels) || !number.AllFinite(weights...) || slices.Min(weights) <= 0 {
		return diag.Errorf("a decision rule needs a positive finite weight for each label")
	}
	return nil
}

// isMostProbable reports whether the rule's label is simply the most probable.
func (r *DecisionRule) isMostProbable() bool {
	const rounding = 1e-12
	return slices.Max(r.ClassWeights) <= slices.Min(r.ClassWeights)*(1+rounding)
}

// formatVersion returns the earliest version of the model file that can hold r, which may be nil.
func (r *DecisionRule) formatVersion() int {
	if r == nil {
		return 1
	}
	return 2
}

// WithVotesAligned returns parts that give the same labels and probabilities, with each pair's
// bias moved so that its decision value changes sign where the decision rule changes its mind
// between the two. It changes nothing without such a rule, or with an output for each label.
func (p Parts) WithVotesAligned() Parts {
	if p.DecisionRule == nil || p.PerClass || p.Calibration.Link != nil {
		return p
	}
	weights := p.DecisionRule.ClassWeights
	p.Expansion = p.Expansion.unpacked()
	sigmoids := slices.Clone(p.Calibration.Sigmoids)
	for first, second := range pairs.All(len(weights)) {
		pair := pairs.Index(first, second, len(weights))
		// The two are level where A d + B is the log of the ratio of their weights.
		level := math.Log(weights[first] / weights[second])
		threshold := (level - sigmoids[pair].B) / sigmoids[pair].A
		if number.Finite(threshold) {
			p.Expansion.Outputs[pair].Bias -= threshold
			sigmoids[pair].B = level
		}
	}
	p.Calibration = &Calibration{Sigmoids: sigmoids}
	return p
}
