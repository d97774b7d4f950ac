package dataops

import (
	"io/fs"

	"github.com/kernwright/kernwright/data"
)

// QuotedCells says which cells of row i, as [data.Dataset.Records] gives them, stay
// the texts that they are only if CSV has them in quotes.
func QuotedCells(d *data.Dataset, i int) []bool { return inner(d).QuotedCells(i) }

// Umask returns the permissions that d's file withholds, and so must any file with its rows.
func Umask(d *data.Dataset) fs.FileMode {
	if d == nil {
		return 0
	}
	return inner(d).Umask
}
