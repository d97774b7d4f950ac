package data

import (
	"encoding/json"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/quote"
)

// A Value is one raw cell: a number, a text, or, as the zero Value, missing.
// Values are comparable.
type Value cell.Value

// Number returns the cell that holds x.
func Number(x float64) Value { return Value(cell.Number(x)) }

// Text returns what s means as a cell of a table. Spaces around it are dropped.
// A decimal number is that number; "", "NA", "null", "?" and their like are missing.
func Text(s string) Value { return Value(cell.Parse(s)) }

// String returns the cell's text, which is empty if it is missing.
func (v Value) String() string { return cell.Value(v).String() }

// UnmarshalJSON reads a number, a string, a boolean (as its text) or null (as missing).
func (v *Value) UnmarshalJSON(b []byte) error {
	s := string(b)
	if strings.HasPrefix(s, "[") || strings.HasPrefix(s, "{") {
		return diag.Errorf("a cell is a number, a string or null, not %s", quote.Text(s))
	}
	if strings.HasPrefix(s, `"`) {
		if err := json.Unmarshal(b, &s); err != nil {
			return err
		}
	}
	*v = Text(s)
	return nil
}
