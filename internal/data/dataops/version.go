package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// FormatVersion returns the earliest version of the model file that can hold e.
func FormatVersion(e *data.Encoding) int { return (*encode.Encoding)(e).FormatVersion() }

// MatchesLoosely reports whether e is from the first release, which took 01, 1 and 1.0 for one value.
func MatchesLoosely(e *data.Encoding) bool { return !(*encode.Encoding)(e).Exact() }

// LabelsFormatVersion returns the earliest version of the model file whose readers tell the labels apart.
func LabelsFormatVersion(labels []string) int {
	if cell.Collide(labels) {
		return 2
	}
	return 1
}
