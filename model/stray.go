package model

import (
	"fmt"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/gram"
)

// strayNotes warns if the encoded rows x are out of the model's reach. To a
// novelty detector that is an answer, not a fault.
func (m *Model) strayNotes(d *data.Dataset, x *data.Matrix) []string {
	e := &m.parts.Expansion
	if e.Feature != Section || m.parts.Task == Novelty || !gram.Stray(e.Kernel, e.Atoms, x) {
		return nil
	}
	return []string{fmt.Sprintf("warning: %s: most rows lie far from every atom, where the model gives one answer; "+
		"check their units, and if the training rows were scaled beforehand, scale these alike or pass --range", d.Name())}
}
