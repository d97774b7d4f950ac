package model

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
)

// strayNotes warns if the encoded rows x are out of the model's reach. To a
// novelty detector that is an answer, not a fault.
func (m *Model) strayNotes(d *data.Dataset, x *data.Matrix) diag.Notes {
	e := &m.parts.Expansion
	if e.Feature != Section || m.parts.Task == Novelty || !gram.Stray(e.Kernel, e.Atoms, x) {
		return nil
	}
	return diag.Notes{diag.Warnf("%s: most rows lie far from every atom, where the model gives one answer; "+
		"check their units, and if the training rows were scaled beforehand, scale these alike or pass --range", d.Name())}
}
