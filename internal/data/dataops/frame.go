package dataops

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/encode"
	"github.com/kernwright/kernwright/internal/data/read"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// ReadFrame makes a dataset of a table in memory, whose cells are believed as a typed file's are.
func ReadFrame(f tabular.Frame, options data.ReadOptions) (*data.Dataset, error) {
	d, err := read.Frame(f, read.Options(options))
	return public(d), err
}

// WithTargetName names the target that [data.Dataset.WithLabels] or
// [data.Dataset.WithTarget] gave to d. A model looks for that column when it scores a file.
func WithTargetName(d *data.Dataset, name string) *data.Dataset {
	named := *inner(d)
	target := *named.Target
	target.Name = name
	named.Target = &target
	return public(&named)
}

// HasHeader reports whether e finds a table's columns by name.
func HasHeader(e *data.Encoding) bool { return (*encode.Encoding)(e).Needed() != nil }
