package encode

import (
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
)

// FormatVersion returns the earliest version of the model file whose readers
// encode every row as e does. Those readers pass over the keys that they do not know.
func (e *Encoding) FormatVersion() int {
	arrayClips := e.rules.Array != nil && slices.ContainsFunc(e.rules.Array.Scalers, Scaler.clips)
	hasDialect := e.rules.Dialect != dataset.Dialect{}
	if arrayClips || hasDialect || slices.ContainsFunc(e.inputs, (*columnRule).needsVersion2) {
		return 2
	}
	return 1
}

func (r *columnRule) needsVersion2() bool {
	return r.Gap != 0 || r.Scaler.clips() || r.NewForms || cell.Collide(r.Levels)
}
