package model

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/predict"
)

// Limits clamp a regressor's output, before Parts.Target maps it to the target's units.
// The weights of a few atoms are often large, and cancel only near the data.
type Limits struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// WithoutLimits returns m with no limits on its output, as LIBSVM needs it. It
// drops the certificate or estimate too, which were made with them.
func (m *Model) WithoutLimits() *Model {
	if m.parts.Limits == nil {
		return m
	}
	changed := m.withRule(func(r *predict.Rule) { r.Limits = nil })
	changed.parts.Limits = nil
	changed.parts.Certificate, changed.parts.Estimate = nil, nil
	return changed
}

func (l *Limits) check(task Task) error {
	if task != Regress || !number.AllFinite(l.Low, l.High) || l.Low > l.High {
		return diag.Errorf("only a regressor has limits, which must be finite and in order")
	}
	return nil
}

// formatVersion returns the earliest version of the model file that can hold l, which may be nil.
func (l *Limits) formatVersion() int {
	if l == nil {
		return 1
	}
	return 2
}
