package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// FormatVersion returns the earliest version of the model file that can hold e.
func FormatVersion(e *data.Encoding) int { return (*encode.Encoding)(e).FormatVersion() }

// LabelsFormatVersion returns the earliest version of the model file whose readers tell the labels apart.
func LabelsFormatVersion(labels []string) int {
	if cell.Collide(labels) {
		return 2
	}
	return 1
}
