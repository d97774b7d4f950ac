package model

import (
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

const (
	codesArray  = "atoms_codes"
	levelsArray = "atoms_levels"
	mostLevels  = math.MaxUint8 + 1
)

// levels is the [coding] of atoms with few distinct values, in all or in each
// column. Each value is a byte, which is its place in a list of them.
type levels struct {
	codes []byte
	lists [][]float64 // one, or one for each column
}

// sharedLevels codes the atoms by one list, and reports whether that holds them.
func sharedLevels(atoms *data.Matrix) (c *levels, exact bool) {
	var d dictionary
	codes := make([]byte, 0, rows.Entries(atoms))
	for _, value := range entriesOf(atoms) {
		code, fits := d.code(value)
		if !fits {
			return nil, false
		}
		codes = append(codes, code)
	}
	return &levels{codes: codes, lists: [][]float64{d.list()}}, true
}

// columnLevels codes dense atoms by a list for each column, and reports whether those hold them.
func columnLevels(atoms *data.Matrix) (c *levels, exact bool) {
	const stripColumns = 64 // whose dictionaries stay in the processor's cache
	n, columns := atoms.Dims()
	c = &levels{codes: make([]byte, n*columns)}
	strip := make([]dictionary, stripColumns)
	for first := 0; first < columns; first += stripColumns {
		strip = strip[:min(stripColumns, columns-first)]
		clear(strip)
		for i := range n {
			codes := c.codes[i*columns+first:]
			for j, value := range atoms.Row(i).Values[first:][:len(strip)] {
				code, fits := strip[j].code(value)
				if !fits {
					return nil, false
				}
				codes[j] = code
			}
		}
		for j := range strip {
			c.lists = append(c.lists, strip[j].list())
		}
	}
	return c, true
}

// width is the length of the longest list.
func (c *levels) width() int {
	return len(slices.MaxFunc(c.lists, func(a, b []float64) int { return len(a) - len(b) }))
}

func (c *levels) bytes() int { return len(c.codes) + numberBytes*len(c.lists)*c.width() }

func (c *levels) addTo(a *archiveWriter, shape []int) {
	addArray(a, codesArray, shape, slices.Values([][]byte{c.codes}))
	width := c.width()
	padded := make([][]float64, len(c.lists))
	for j, list := range c.lists {
		padded[j] = append(list, make([]float64, width-len(list))...)
	}
	addArray(a, levelsArray, []int{len(padded), width}, slices.Values(padded))
}

// decodeLevels turns a matrix of codes into the atoms.
func decodeLevels(r *arrayReader, atoms *data.Matrix) {
	lists := r.dense(levelsArray, 0)
	if r.err != nil {
		return
	}
	n, columns := atoms.Dims()
	count, width := lists.Dims()
	if count != 1 && !r.hasCount(levelsArray, count, columns) {
		return
	}
	listOf := rows.Views(lists)
	for i := range n {
		row := atoms.Row(i)
		for at, code := range row.Values {
			if code < 0 || code >= float64(width) || code != float64(int(code)) {
				r.blame(codesArray, errors.New("a code names no level"))
				return
			}
			list := min(rows.ColumnAt(row, at), count-1)
			row.Values[at] = listOf[list].Values[int(code)]
		}
	}
}

// A dictionary numbers values as they first appear. It is a hash table with
// linear probing, which is several times as fast as a map. The zero value is empty.
type dictionary struct {
	count int
	bits  [mostLevels]uint64
	slots [1 << slotBits]uint16 // each is 0, or a code plus 1
}

const slotBits = 11

// code returns the number of a value, or false if there are too many.
func (d *dictionary) code(value float64) (code byte, fits bool) {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, for Fibonacci hashing
	bits := math.Float64bits(value)
	slot := (bits ^ bits>>32) * golden >> (64 - slotBits)
	for d.slots[slot] != 0 {
		code = byte(d.slots[slot] - 1)
		if d.bits[code] == bits {
			return code, true
		}
		slot = (slot + 1) % (1 << slotBits)
	}
	if d.count == mostLevels {
		return 0, false
	}
	code = byte(d.count)
	d.bits[code] = bits
	d.count++
	d.slots[slot] = uint16(d.count)
	return code, true
}

// list returns the values in the order of their codes.
func (d *dictionary) list() []float64 {
	values := make([]float64, d.count)
	for code := range values {
		values[code] = math.Float64frombits(d.bits[code])
	}
	return values
}
