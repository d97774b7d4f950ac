package model

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
)

// Limits clamp a regressor's output, before Parts.Target maps it to the target's units.
// The weights of a few atoms are often large, and cancel only near the data.
type Limits struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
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
