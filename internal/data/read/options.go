package read

import (
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/format/textfile"
)

// Options are data.ReadOptions, which describes them and converts to this type.
type Options struct {
	Target       string
	NoTarget     bool
	Labels       string
	WeightColumn string
	Ignore       []string
	Keep         []string
	Categorical  []string
	Missing      []string
	NotMissing   []string

	Encoding  string
	LIBSVM    bool
	Header    *bool
	Delimiter byte
	Decimal   byte
	Dates     cell.DateOrder
	Dialect   dataset.Dialect
	Needed    []string
	Sheet     string
	Array     string

	Threads int
}

// notDelimiters are the bytes of quotes, line ends and numbers.
const notDelimiters = "\"\r\n.+-eE0123456789"

// Check says which option, if any, is out of range.
func (o Options) Check() error {
	switch {
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return diag.Errorf("the decimal mark is a point or a comma, not %q", o.Decimal)
	case o.Delimiter > '~' || strings.IndexByte(notDelimiters, o.Delimiter) >= 0:
		return diag.Errorf("%q cannot be a delimiter", o.Delimiter)
	case o.Labels != "" && o.Target != "":
		return diag.Errorf("%v and %v both give the target", diag.Target, diag.Labels).Advise("drop one")
	case o.NoTarget && (o.Labels != "" || o.Target != ""):
		return diag.Errorf("a target is given for data that is to have none").
			Advise("drop %v or %v", diag.Target, diag.Labels)
	case !cell.DateOrderNames.Has(o.Dates):
		return diag.Errorf("unknown order of dates %d", o.Dates)
	}
	for _, mark := range o.NotMissing {
		if mark == "" || !cell.IsUsualMissingMark(mark) || slices.Contains(o.Missing, mark) {
			return diag.Errorf("%v: that is not one of the usual marks, such as NA, or it is also in %v",
				diag.NotMissing.To(mark), diag.Missing)
		}
	}
	return textfile.CheckEncoding(o.Encoding)
}

// Choices returns the options that choose columns.
func (o Options) Choices() dataset.Choices {
	return dataset.Choices{
		Target:       o.Target,
		WeightColumn: o.WeightColumn,
		Ignore:       o.Ignore,
		Keep:         o.Keep,
		Categorical:  o.Categorical,
	}
}

// needColumns reports whether any option is set that only a table can follow.
func (o Options) needColumns() bool {
	return o.Target != "" || o.WeightColumn != "" || len(o.Ignore)+len(o.Keep)+len(o.Categorical)+len(o.Missing) > 0
}
