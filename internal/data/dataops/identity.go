package dataops

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// Among returns t with its classes spelled as the labels that they match, by the
// rules of the model that has those labels and the encoding e.
func Among(t *data.Target, e *data.Encoding, labels []string) *data.Target {
	return (*data.Target)((*dataset.Target)(t).Among(labels, (*encode.Encoding)(e).Index(labels)))
}

// TargetName returns the name of the column that was e's target, if any was.
func TargetName(e *data.Encoding) string { return (*encode.Encoding)(e).TargetName() }

// Identities returns a column, given by name or position, with the same cells spelled
// alike. A missing cell is empty.
func Identities(d *data.Dataset, column string) ([]string, error) {
	cells, err := d.Cells(column)
	if err != nil {
		return nil, err
	}
	names, codes := inner(d).Column(column).Categories(math.MaxInt)
	for i, code := range codes {
		cells[i] = ""
		if code >= 0 {
			cells[i] = names[code]
		}
	}
	return cells, nil
}
