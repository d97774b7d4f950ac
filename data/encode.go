package data

import (
	"errors"
	"fmt"
	"slices"
)

// Encode encodes one raw row, whose cells follow [Encoding.Inputs], into dst.
// It allocates only to grow dst. An unseen category counts as missing.
func (e *Encoding) Encode(dst *Row, raw []Value) error {
	if err := e.checkWidth(len(raw)); err != nil {
		return err
	}
	dst.reset()
	for j, v := range raw {
		if err := e.encodeCell(dst, j, v); err != nil {
			return err
		}
	}
	return nil
}

// EncodeNumbers is Encode for a row of numbers. The row may be sparse if the
// training rows were an array.
func (e *Encoding) EncodeNumbers(dst *Row, raw Row) error {
	a := e.rules.Array
	var err error
	switch {
	case raw.Index == nil && (a == nil || len(raw.Values) > 0):
		err = e.checkWidth(len(raw.Values))
	case a == nil:
		err = errors.New("the model was trained on a table, so it takes no sparse rows")
	}
	if err != nil {
		return err
	}
	dst.reset()
	if a == nil {
		for j, x := range raw.Values {
			if err := e.encodeCell(dst, j, Number(x)); err != nil {
				return err
			}
		}
		return nil
	}
	limit := a.Width
	if a.Indexed {
		limit = maxColumns
	}
	if err := raw.check(limit); err != nil {
		return err
	}
	return a.encode(dst, raw)
}

func (e *Encoding) checkWidth(cells int) error {
	want := len(e.inputs)
	if a := e.rules.Array; a != nil {
		if want = a.Width; a.Indexed && cells > want {
			return nil
		}
	}
	if cells != want {
		return fmt.Errorf("the row has %d values, but the model takes %d", cells, want)
	}
	return nil
}

// encodeCell appends the features of input j.
func (e *Encoding) encodeCell(dst *Row, j int, v Value) error {
	if a := e.rules.Array; a != nil {
		if !v.isNumber {
			return fmt.Errorf("feature %d: cannot read %s as a finite number", j+a.FirstIndex, clip(v.text))
		}
		return a.encodeEntry(dst, j, v.number)
	}
	switch r := e.inputs[j]; r.Role {
	case categoryRole:
		if k, seen := r.level[v]; seen {
			dst.push(r.feature+k, 1)
		}
	case numberRole:
		if v.missing() {
			v = Number(r.Fill)
		}
		z := r.Scaler.Apply(v.number)
		if !v.isNumber || !finite(z) {
			return fmt.Errorf("column %q: cannot read %s as a finite number", r.Name, clip(v.String()))
		}
		dst.push(r.feature, z)
	}
	return nil
}

// encode appends the features of a raw row.
func (a *arrayRule) encode(dst *Row, raw Row) error {
	next := 0 // where every column is shifted, the zeros between entries change too
	shifted := len(a.Index) == 0 && len(a.Scalers) > 0
	zerosUpTo := func(end int) {
		for ; shifted && next < min(end, a.Width); next++ {
			dst.push(next, a.Scalers[next].Apply(0))
		}
		next = end + 1
	}
	for j, x := range raw.All() {
		zerosUpTo(j)
		if err := a.encodeEntry(dst, j, x); err != nil {
			return err
		}
	}
	zerosUpTo(a.Width)
	return nil
}

func (a *arrayRule) encodeEntry(dst *Row, j int, x float64) error {
	at, scaled := j, j < len(a.Scalers)
	if len(a.Index) > 0 {
		at, scaled = slices.BinarySearch(a.Index, int32(j))
	}
	z := x
	if scaled {
		z = a.Scalers[at].Apply(x)
	}
	if !finite(z) {
		return fmt.Errorf("feature %d: %v is not finite once scaled", j+a.FirstIndex, x)
	}
	dst.push(j, z)
	return nil
}
