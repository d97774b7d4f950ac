package dataset

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/quote"
)

// A Dialect is how a file of text was written. The zero value is UTF-8, with
// decimal points and no groups of digits.
type Dialect struct {
	// DecimalComma is set for numbers such as 1,5.
	DecimalComma bool `json:"decimal_comma,omitempty"`
	// Grouped is set if the other mark groups thousands.
	Grouped bool `json:"grouped,omitempty"`
	// Encoding names the character set.
	Encoding string `json:"encoding,omitempty"`
}

// Notation returns the way in which the dialect writes numbers.
func (d Dialect) Notation() cell.Notation {
	if d.DecimalComma {
		return cell.Notation{Point: ',', Grouped: d.Grouped}
	}
	return cell.Notation{Point: '.', Grouped: d.Grouped}
}

// CheckDialect refuses a table in which a cell such as 8,000 was read by a guess,
// and as another number than it would have been in the training file.
func (d *Dataset) CheckDialect(trained Dialect) error {
	read := d.Dialect.Notation().Parse(d.Ambiguous)
	meant := trained.Notation().Parse(d.Ambiguous)
	if !trained.Grouped && !trained.DecimalComma || !read.IsNumber() || !meant.IsNumber() || read == meant {
		return nil
	}
	return d.Errorf("%s was read as %v, but meant %v in the training file", quote.Text(d.Ambiguous), read, meant).
		Advise("pass the model's %v", diag.Dialect).
		Advise("name the decimal mark with %v", diag.Decimal)
}
