package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/kernwright/kernwright/model"
)

func writeCertificate(t *Text, c *model.Certificate) {
	t.Linef("%s", c)
	if c.Disagreement != nil {
		t.Blank()
		t.Table(classBounds(c))
	}
}

// classBounds has a row for each class of a classifier's certificate.
func classBounds(c *model.Certificate) Table {
	table := Table{Header: []string{"full model's answer", "rows", "differ", "at most"}}
	for _, class := range c.Classes {
		bound := percentUp(class.DisagreementBound)
		table.Add(class.Label, strconv.Itoa(class.Rows), strconv.Itoa(class.Disagreements), bound)
	}
	return table
}

// percentUp rounds a share up to two decimals of a percent, so that the printed bound still holds.
func percentUp(bound float64) string { return fmt.Sprintf("%.2f%%", math.Ceil(1e4*bound)/100) }
