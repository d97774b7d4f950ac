package data

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/encode"
)

// An Encoding turns raw rows into features: it picks columns, fills missing
// cells, gives each category a column of its own, and scales numbers. It is
// immutable, and safe for concurrent use.
type Encoding encode.Encoding

func (e *Encoding) inner() *encode.Encoding { return (*encode.Encoding)(e) }

// FitEncoding infers how the columns of d become features. The notes report
// its guesses, which a user should see.
func FitEncoding(d *Dataset, scale Scale) (*Encoding, diag.Notes, error) {
	e, notes, err := encode.Fit(d.inner(), scale)
	return (*Encoding)(e), notes, err
}

// Apply encodes the rows of d. Columns are matched by name, in any order, or by
// position where either side has no names. The notes report what a user should
// know, such as categories that training never saw. It refuses 50 rows or more if, unlike
// in training, most cells of a column are missing or unseen.
func (e *Encoding) Apply(d *Dataset) (*Matrix, diag.Notes, error) { return e.inner().Apply(d.inner()) }

// Dialect returns that of the training file, for [ReadOptions.Dialect].
func (e *Encoding) Dialect() Dialect { return e.inner().Dialect() }

// Features returns the number of columns after encoding.
func (e *Encoding) Features() int { return e.inner().Features() }

// String says how the features are scaled.
func (e *Encoding) String() string { return e.inner().String() }

// MarshalJSON returns the encoding as a model file holds it.
func (e *Encoding) MarshalJSON() ([]byte, error) { return e.inner().MarshalJSON() }

// UnmarshalJSON reads what MarshalJSON writes, and checks it.
func (e *Encoding) UnmarshalJSON(text []byte) error { return e.inner().UnmarshalJSON(text) }

// An Encoder encodes one raw row at a time, for one goroutine at a time. A row
// that it returns is sparse, and valid until the next call. It does not allocate,
// except for a row with more entries than any before.
type Encoder encode.Encoder

// NewEncoder returns an encoder for single rows. [Encoding.Apply] takes many at once.
func (e *Encoding) NewEncoder() *Encoder { return (*Encoder)(e.inner().NewEncoder()) }

// Encode encodes a row whose cells follow [Encoding.Inputs]. An unseen category
// counts as missing.
func (c *Encoder) Encode(raw []Value) (Row, error) {
	return (*encode.Encoder)(c).Cells(len(raw), func(j int) cell.Value { return cell.Value(raw[j]) })
}

// EncodeNumbers is Encode for a row of numbers. The row may be sparse if the
// training rows were an array.
func (c *Encoder) EncodeNumbers(raw Row) (Row, error) { return (*encode.Encoder)(c).Numbers(raw) }

// Unknown names the columns whose cells in the last row were missing, or held a
// value that training never saw. The slice is valid until the next row.
func (c *Encoder) Unknown() []string { return (*encode.Encoder)(c).Unknown() }
