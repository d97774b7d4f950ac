package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/kernwright/kernwright/model"
)

// difference returns what a compressed model records of how it differs from the full one:
// in words, and for a classifier in a table of its classes. Either may be empty.
func (s Summary) difference() (sentence string, classes Table) {
	switch {
	case s.Certificate != nil:
		return s.Certificate.String(), classBounds(s.Certificate)
	case s.Estimate != nil:
		return s.Estimate.String(), classCounts(s.Estimate)
	}
	return "", Table{}
}

func (s Summary) writeDifference(t *Text) {
	sentence, classes := s.difference()
	if sentence != "" {
		t.Blank()
		t.Linef("%s", sentence)
	}
	if len(classes.Rows) > 0 {
		t.Blank()
		t.Table(classes)
	}
}

// classCounts has a row for each class of a classifier's estimate.
func classCounts(e *model.Estimate) Table {
	table := Table{Header: []string{"full model's answer", "rows", "differ"}}
	for _, class := range e.Classes {
		table.Add(class.Label, strconv.Itoa(class.Rows), strconv.Itoa(class.Disagreements))
	}
	return table
}

// classBounds is classCounts with a certificate's bounds.
func classBounds(c *model.Certificate) Table {
	table := classCounts(c.WithoutBounds())
	table.Header = append(table.Header, "at most")
	for i, row := range table.Rows {
		table.Rows[i] = append(row, percentUp(c.Classes[i].DisagreementBound))
	}
	return table
}

// percentUp rounds a share up to two decimals of a percent, so that the printed bound still holds.
func percentUp(bound float64) string { return fmt.Sprintf("%.2f%%", math.Ceil(1e4*bound)/100) }
