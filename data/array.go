package data

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
)

// An ArrayLayout is the encoding of rows whose numbers go by position. Like
// [Input] for a table, it serves to carry a model from or to another format.
type ArrayLayout struct {
	// Width is the number of columns.
	Width int
	// Indexed is set if rows may have columns past Width, as LIBSVM's may.
	Indexed bool
	// Partial is set if those are to be expected, and get no warning.
	Partial bool
	// FirstIndex, 0 or 1, is the index that LIBSVM text gives to column 0.
	FirstIndex int
	// Scalers apply to the columns in Index, which rise, or to all if it is empty.
	Index   []int32
	Scalers []Scaler
	// DropOthers turns a column without a scaler to 0, as svm-scale does.
	DropOthers bool
}

// NewArrayEncoding returns the encoding of an array whose scaling was settled
// elsewhere. It keeps the layout's slices, which must not change afterwards.
func NewArrayEncoding(l ArrayLayout) (*Encoding, error) {
	a := &arrayRule{Width: l.Width, Indexed: l.Indexed, Partial: l.Partial, FirstIndex: l.FirstIndex, Index: l.Index, Scalers: l.Scalers, DropOthers: l.DropOthers}
	return newEncoding(rules{Scale: NoScale, Given: len(l.Scalers) > 0, Array: a})
}

// Layout returns the encoding of an array, whose slices must not be changed. It
// reports false if the training rows were a table, which has [Encoding.Inputs].
func (e *Encoding) Layout() (layout ArrayLayout, ok bool) {
	a := e.rules.Array
	if a == nil {
		return layout, false
	}
	return ArrayLayout{a.Width, a.Indexed, a.Partial, a.FirstIndex, a.Index, a.Scalers, a.DropOthers}, true
}

// Scaler returns the scaler of a column, which may be the identity, or false if
// the column is dropped.
func (l ArrayLayout) Scaler(column int) (s Scaler, used bool) {
	return (&arrayRule{Index: l.Index, Scalers: l.Scalers, DropOthers: l.DropOthers}).scaler(column)
}

// An arrayRule is an ArrayLayout as a model file holds it.
type arrayRule struct {
	Width      int      `json:"width"`
	Indexed    bool     `json:"indexed,omitempty"`
	Partial    bool     `json:"partial,omitempty"`
	FirstIndex int      `json:"first_index"`
	Index      []int32  `json:"index,omitempty"`
	Scalers    []Scaler `json:"scalers,omitempty"`
	DropOthers bool     `json:"drop_others,omitempty"`

	shifted []entry // what a zero becomes, where that is not zero
}

type entry struct {
	column int
	value  float64
}

// check also works out what follows from the rule.
func (a *arrayRule) check() error {
	scaled := len(a.Index)
	if scaled == 0 && (len(a.Scalers) > 0 || a.DropOthers) {
		scaled = a.Width
	}
	misfit := errors.New("the array's width and scaling do not fit together")
	if a.Width < 0 || a.Width > maxColumns || a.FirstIndex < 0 || a.FirstIndex > 1 || len(a.Scalers) != scaled {
		return misfit
	}
	a.shifted = nil
	last := -1
	for j, s := range a.Scalers {
		if len(a.Index) > 0 {
			j = int(a.Index[j])
		}
		if j <= last || j >= a.Width {
			return misfit
		}
		if last = j; !s.valid() || !number.Finite(s.Apply(0)) {
			return fmt.Errorf("feature %d: its numbers are too large or too small to scale", j+a.FirstIndex)
		}
		if s.Center != 0 {
			a.shifted = append(a.shifted, entry{j, s.Apply(0)})
		}
	}
	return nil
}

func (a *arrayRule) scaler(column int) (s Scaler, used bool) {
	at, scaled := column, column < len(a.Scalers)
	if len(a.Index) > 0 {
		at, scaled = slices.BinarySearch(a.Index, int32(column))
	}
	if scaled {
		return a.Scalers[at], true
	}
	return identity, !a.DropOthers
}

// encode appends the features of a raw row.
func (a *arrayRule) encode(dst *Row, raw Row) error {
	zeros := a.shifted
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

func (a *arrayRule) encodeEntry(dst *Row, j int, x float64) error {
	s, used := a.scaler(j)
	z := s.Apply(x)
	if !number.Finite(z) {
		return fmt.Errorf("feature %d: %v is not finite once scaled", j+a.FirstIndex, x)
	}
	if used {
		rows.Push(dst, j, z)
	}
	return nil
}
