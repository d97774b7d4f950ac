package encode

import (
	"errors"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// An ArrayLayout is the encoding of rows whose numbers go by position, as a model file holds it.
type ArrayLayout struct {
	// Width is the number of columns.
	Width int `json:"width"`
	// Indexed is set if rows may have columns past Width, as LIBSVM's may.
	Indexed bool `json:"indexed,omitempty"`
	// Partial is set if those are to be expected, and get no warning.
	Partial bool `json:"partial,omitempty"`
	// FirstIndex, 0 or 1, is the index that LIBSVM text gives to column 0.
	FirstIndex int `json:"first_index"`
	// Scalers apply to the columns in Index, which rise, or to all if it is empty.
	Index   []int32  `json:"index,omitempty"`
	Scalers []Scaler `json:"scalers,omitempty"`
	// DropOthers turns a column without a scaler to 0, as svm-scale does.
	DropOthers bool `json:"drop_others,omitempty"`
}

// Scaler returns the scaler of a column, which may be the identity, or false if the column is dropped.
func (l ArrayLayout) Scaler(column int) (s Scaler, used bool) { return l.scaler(column) }

// scaler takes a pointer, as it is called for every entry of every row.
func (l *ArrayLayout) scaler(column int) (s Scaler, used bool) {
	at, scaled := column, column < len(l.Scalers)
	if len(l.Index) > 0 {
		at, scaled = slices.BinarySearch(l.Index, int32(column))
	}
	if scaled {
		return l.Scalers[at], true
	}
	return identity, !l.DropOthers
}

// NewArrayEncoding returns the encoding of an array whose scaling was fitted elsewhere.
func NewArrayEncoding(l ArrayLayout) (*Encoding, error) {
	return newEncoding(rules{Scale: NoScale, Given: len(l.Scalers) > 0, Array: &arrayRule{ArrayLayout: l}})
}

// Layout returns the encoding of an array, or false for that of a table.
func (e *Encoding) Layout() (ArrayLayout, bool) {
	if e.rules.Array == nil {
		return ArrayLayout{}, false
	}
	return e.rules.Array.ArrayLayout, true
}

// An arrayRule is a layout that has been checked. It embeds it so that JSON has the same keys.
type arrayRule struct {
	ArrayLayout
	scaledZeros []entry // what a zero becomes, where that is not zero
}

type entry struct {
	column int
	value  float64
}

var errMisfit = errors.New("the array's width and scaling do not fit together")

// prepare checks the layout, and works out what follows from it.
func (a *arrayRule) prepare() error {
	scalers := len(a.Index)
	if scalers == 0 && (len(a.Scalers) > 0 || a.DropOthers) {
		scalers = a.Width
	}
	inRange := a.Width >= 0 && a.Width <= dataset.MaxColumns && (a.FirstIndex == 0 || a.FirstIndex == 1)
	if !inRange || len(a.Scalers) != scalers {
		return errMisfit
	}
	previous := -1
	for at, s := range a.Scalers {
		column := at
		if len(a.Index) > 0 {
			column = int(a.Index[at])
		}
		if column <= previous || column >= a.Width {
			return errMisfit
		}
		previous = column
		if !s.valid() || !number.Finite(s.Apply(0)) {
			return diag.Errorf("feature %d: its numbers are too large or too small to scale", column+a.FirstIndex)
		}
		if s.Center != 0 {
			a.scaledZeros = append(a.scaledZeros, entry{column: column, value: s.Apply(0)})
		}
	}
	return nil
}

// encode appends the features of a raw row, with those that its absent entries give.
func (a *arrayRule) encode(dst *rows.Row, raw rows.Row) error {
	zeros := a.scaledZeros
	for j, x := range raw.All() {
		for ; len(zeros) > 0 && zeros[0].column <= j; zeros = zeros[1:] {
			if zeros[0].column < j {
				rows.Push(dst, zeros[0].column, zeros[0].value)
			}
		}
		if err := a.encodeEntry(dst, j, x); err != nil {
			return err
		}
	}
	for _, zero := range zeros {
		rows.Push(dst, zero.column, zero.value)
	}
	return nil
}

func (a *arrayRule) encodeEntry(dst *rows.Row, j int, x float64) error {
	s, used := a.scaler(j)
	z := s.Apply(x)
	if !number.Finite(z) {
		return diag.Errorf("feature %d: %v is not finite once scaled", j+a.FirstIndex, x)
	}
	if used {
		rows.Push(dst, j, z)
	}
	return nil
}
