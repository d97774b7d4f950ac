package data

import "github.com/kernwright/kernwright/internal/data/encode"

// An Input is a column that a raw row must have.
type Input struct {
	Name string `json:"name"`
	// Kind is number, boolean, date or category; or unused, for a column that
	// holds its position but is not read.
	Kind string `json:"kind"`
	// Categories is nil for the other kinds.
	Categories []string `json:"categories,omitempty"`
	// Scaler turns a number, a boolean (0 or 1) or a date (days since 1970) into its feature.
	Scaler Scaler `json:"-"`
	// Fill stands in for a missing one, before scaling. It is NaN if that is an error.
	Fill float64 `json:"-"`
	// Gap, unless it is 0, adds a second feature, which is Gap for a missing one and otherwise 0.
	Gap float64 `json:"-"`
	// HadGaps is set if training is known to have met a missing one.
	HadGaps bool `json:"-"`
	// List names the list of numbers that the column is an element of, if any.
	List string `json:"list,omitempty"`
}

// Used reports whether the column is read.
func (i Input) Used() bool { return encode.Input(i).Used() }

// Inputs returns the training table's columns in order, less its target and
// weights. It is nil for an array, whose raw rows have Features numbers.
func (e *Encoding) Inputs() []Input {
	var inputs []Input
	for _, input := range e.inner().Inputs() {
		inputs = append(inputs, Input(input))
	}
	return inputs
}

// Missing returns the cells that training was told stand for a missing value.
func (e *Encoding) Missing() []string { return e.inner().Missing() }

// Spellings returns the texts that one of [Encoding.Inputs] knows, for writing the
// encoding in another format. Each maps to the index of its category, or for a
// boolean to 0 or 1. Other texts count as missing.
func (e *Encoding) Spellings(input int) map[string]int { return e.inner().Spellings(input) }

// NewTableEncoding returns the encoding of a table whose inputs were fitted
// elsewhere. Its target is whichever column is left over.
func NewTableEncoding(inputs []Input) (*Encoding, error) {
	converted := make([]encode.Input, len(inputs))
	for j, input := range inputs {
		converted[j] = encode.Input(input)
	}
	e, err := encode.NewTableEncoding(converted)
	return (*Encoding)(e), err
}

// An ArrayLayout is the encoding of rows whose numbers go by position. Like
// [Input] for a table, it serves to carry a model from or to another format.
type ArrayLayout struct {
	// Width is the number of columns.
	Width int
	// Indexed is set if rows may have columns past Width, as LIBSVM's may.
	Indexed bool
	// FirstIndex, 0 or 1, is the index that LIBSVM text gives to column 0.
	FirstIndex int
	// Scalers apply to the columns in Index, which rise, or to all if it is empty.
	Index   []int32
	Scalers []Scaler

	// These come from a model in LIBSVM's format, and last through a round trip.
	partial    bool
	dropOthers bool
}

func (l ArrayLayout) inner() encode.ArrayLayout {
	return encode.ArrayLayout{
		Width:      l.Width,
		Indexed:    l.Indexed,
		FirstIndex: l.FirstIndex,
		Index:      l.Index,
		Scalers:    l.Scalers,
		Partial:    l.partial,
		DropOthers: l.dropOthers,
	}
}

// Scaler returns the scaler of a column, which may be the identity, or false if
// the column is dropped.
func (l ArrayLayout) Scaler(column int) (s Scaler, used bool) { return l.inner().Scaler(column) }

// Layout returns the encoding of an array, whose slices must not be changed. It
// reports false if the training rows were a table, which has [Encoding.Inputs].
func (e *Encoding) Layout() (layout ArrayLayout, ok bool) {
	l, ok := e.inner().Layout()
	return ArrayLayout{
		Width:      l.Width,
		Indexed:    l.Indexed,
		FirstIndex: l.FirstIndex,
		Index:      l.Index,
		Scalers:    l.Scalers,
		partial:    l.Partial,
		dropOthers: l.DropOthers,
	}, ok
}

// NewArrayEncoding returns the encoding of an array whose scaling was fitted
// elsewhere. It keeps the layout's slices, which must not change afterwards.
func NewArrayEncoding(l ArrayLayout) (*Encoding, error) {
	e, err := encode.NewArrayEncoding(l.inner())
	return (*Encoding)(e), err
}
