package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/table"
)

// MaxClasses is the most classes that a target may have.
const MaxClasses = table.MaxClasses

// WithAddedWeights takes a last column that thinning has added for the rows' weights, and says so.
func WithAddedWeights(d *data.Dataset) (*data.Dataset, diag.Notes, error) {
	weighted, notes, err := inner(d).WithAddedWeights()
	return public(weighted), notes, err
}
