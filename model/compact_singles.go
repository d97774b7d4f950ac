package model

import (
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/decimal"
)

const (
	singlesArray  = "atoms_float32"
	decimalsArray = "atoms_decimals"
	singleBytes   = 4

	// Both have rows of two numbers: a feature's center and spread, and an entry's place and value.
	scalersArray    = "atoms_scalers"
	exceptionsArray = "atoms_exceptions"
	twoFields       = 2
)

// singles is the [coding] of atoms that were float32 before they were scaled.
type singles struct {
	atoms     *data.Matrix
	scalers   []float64 // as their array has them; nil if the atoms are not scaled
	isDecimal bool      // a float32 stands for its shortest decimal, as it does in a data file
	// exceptions has the entries that would not come back exactly, such as a filled or a clipped one.
	exceptions []float64
}

// newSingles codes the atoms, and reports whether that takes few exceptions. The scalers may be nil.
func newSingles(atoms *data.Matrix, scalers []data.Scaler, isDecimal bool) (c *singles, exact bool) {
	const entriesPerException, spareExceptions = 8, 1024
	c = &singles{atoms: atoms, isDecimal: isDecimal}
	for _, s := range scalers {
		c.scalers = append(c.scalers, s.Center, s.Spread)
	}
	place := 0
	for column, value := range entriesOf(atoms) {
		back := c.widen(column, c.narrow(column, value))
		if math.Float64bits(back) != math.Float64bits(value) {
			c.exceptions = append(c.exceptions, float64(place), value)
			if len(c.exceptions)/twoFields > spareExceptions+place/entriesPerException {
				return nil, false
			}
		}
		place++
	}
	return c, true
}

func (c *singles) scaler(column int) (center, spread float64) {
	if c.scalers == nil {
		return 0, 1
	}
	return c.scalers[twoFields*column], c.scalers[twoFields*column+1]
}

// narrow returns the float32 that a value most likely came from.
func (c *singles) narrow(column int, value float64) float32 {
	const rounding = 0x1p-50 // of the center, which would make a zero a tiny number
	center, spread := c.scaler(column)
	raw := float64(value*spread) + center // the conversion keeps processors from fusing the two
	if math.Abs(raw) <= rounding*math.Abs(center) || math.Abs(raw) > math.MaxFloat32 {
		return 0
	}
	return float32(raw)
}

// widen returns the value that a float32 stands for.
func (c *singles) widen(column int, x float32) float64 {
	raw := float64(x)
	if c.isDecimal {
		raw = decimal.Widen(x)
	}
	center, spread := c.scaler(column)
	return (raw - center) / spread
}

func (c *singles) bytes() int {
	return singleBytes*rows.Entries(c.atoms) + numberBytes*(len(c.scalers)+len(c.exceptions))
}

func (c *singles) addTo(a *archiveWriter, shape []int) {
	name := singlesArray
	if c.isDecimal {
		name = decimalsArray
	}
	addArray(a, name, shape, func(yield func([]float32) bool) {
		n, _ := c.atoms.Dims()
		var narrowed []float32
		for i := range n {
			narrowed = narrowed[:0]
			for column, value := range c.atoms.Row(i).All() {
				narrowed = append(narrowed, c.narrow(column, value))
			}
			if !yield(narrowed) {
				return
			}
		}
	})
	addTable := func(name string, fields []float64) {
		addArray(a, name, []int{len(fields) / twoFields, twoFields}, slices.Values([][]float64{fields}))
	}
	addTable(scalersArray, c.scalers)
	addTable(exceptionsArray, c.exceptions)
}

// decodeSingles turns a matrix of float32 values into the atoms.
func decodeSingles(r *arrayReader, atoms *data.Matrix, isDecimal bool) {
	n, columns := atoms.Dims()
	c := &singles{isDecimal: isDecimal}
	scalers := r.numbers(scalersArray)
	if len(scalers) > 0 && r.hasCount(scalersArray, len(scalers), twoFields*columns) {
		c.scalers = scalers
	}
	exceptions := r.numbers(exceptionsArray)
	if r.err != nil {
		return
	}

	place := 0
	for i := range n {
		row := atoms.Row(i)
		for at, x := range row.Values {
			if len(exceptions) >= twoFields && exceptions[0] == float64(place) {
				row.Values[at] = exceptions[1]
				exceptions = exceptions[twoFields:]
			} else {
				row.Values[at] = c.widen(rows.ColumnAt(row, at), float32(x))
			}
			place++
		}
	}
	if len(exceptions) > 0 {
		r.blame(exceptionsArray, errors.New("the places must rise, and lie among the atoms' entries"))
	}
	_, err := rows.Checked(atoms)
	r.blame(scalersArray, err)
}
