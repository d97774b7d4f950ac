package data

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A use is what a column is asked to be.
type use uint8

const (
	ignored use = 1 << iota
	kept
	categorical
	labels // its spellings may be needed
)

// A column is a list of raw cells. Its type is settled later, by an [Encoding].
type column struct {
	name    string // empty if the file has no header
	unnamed bool   // in its header
	use     use
	book    *book
	index   int // in the book
}

// newColumn returns a column of its own, whose rows set fills in.
func newColumn(name string, u use, rows int, set func(w *pageWriter, row int)) *column {
	c := &column{name: name, use: u, book: new(book)}
	w := newPageWriter([]*column{c}, rows)
	for ; !w.full(); w.rows++ {
		set(w, w.rows)
	}
	c.book.add(w.page)
	return c
}

func (c *column) all() iter.Seq2[int, Value] { return c.book.column(c.index) }

// numbers returns the column, with NaN for whatever is not a number.
func (c *column) numbers() []float64 {
	numbers := make([]float64, c.book.ends.Total())
	for i, v := range c.all() {
		if numbers[i] = v.number; !v.isNumber {
			numbers[i] = math.NaN()
		}
	}
	return numbers
}

// A census counts a column's cells by kind.
type census struct {
	numbers, texts, missing int
	firstText               spot
	words                   bool // some text is not just a spelling of NaN or infinity
}

// A spot is a cell, and its row.
type spot struct {
	row  int
	text string
}

func takeCensus(cells iter.Seq2[int, Value]) census {
	var n census
	for i, v := range cells {
		switch {
		case v.isNumber:
			n.numbers++
		case v.missing():
			n.missing++
		default:
			if n.texts++; n.texts == 1 {
				n.firstText = spot{i, v.text}
			}
			n.words = n.words || !nonFinite(v.text)
		}
	}
	return n
}

// textual reports whether the column is one of text, as opposed to one of
// numbers that may have bad cells.
func (n census) textual() bool { return n.words && n.texts > n.numbers }

// distinct returns the column's values in order of first appearance. It stops
// once it has more than limit.
func (c *column) distinct(limit int) []Value {
	var values []Value
	seen := map[Value]bool{{}: true}
	for _, v := range c.all() {
		if !seen[v] {
			if seen[v], values = true, append(values, v); len(values) > limit {
				break
			}
		}
	}
	return values
}

// title is how messages and models name a column: by its position, from 1, if
// it has no name.
func title(name string, position int) string {
	if name == "" {
		return strconv.Itoa(position + 1)
	}
	return name
}

// looseKey is the same for texts that differ only in letter case, width and spacing.
func looseKey(s string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(clean(s))), " "))
}
