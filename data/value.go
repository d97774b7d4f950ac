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

// Text returns the cell that holds s as text, so that "042", "42" and "NA" are three
// categories. Spaces around it are dropped, and "" is missing. Only in a column that
// a model knows to hold numbers, dates or booleans does it count as in [Parse].
func Text(s string) Value { return Value(cell.Text(cell.Clean(s))) }

// Parse returns what s means as a bare cell of a CSV file. A decimal number is that
// number; "", "NA", "null", "?" and their like are missing; the rest is [Text].
func Parse(s string) Value { return Value(cell.Parse(s)) }

// String returns the cell's text, which is empty if it is missing.
func (v Value) String() string { return cell.Value(v).String() }

// UnmarshalJSON reads a number, a string, a boolean (as its text) or null (as missing).
func (v *Value) UnmarshalJSON(b []byte) error {
	s := string(b)
	if strings.HasPrefix(s, "[") || strings.HasPrefix(s, "{") {
		return diag.Errorf("a cell is a number, a string or null, not %s", quote.Text(s))
	}
	if !strings.HasPrefix(s, `"`) {
		*v = Parse(s)
		return nil
	}
	if err := json.Unmarshal(b, &s); err != nil {
		return err
	}
	*v = Text(s)
	return nil
}
