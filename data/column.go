package data

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A use is what the user asked for a column.
type use uint8

const (
	ignored use = 1 << iota
	kept
	categorical
)

// A column holds raw cells. Its type is settled later, by an [Encoding].
type column struct {
	name    string // empty if the file gives none
	use     use
	numbers []float64 // NaN where the cell is text or missing
	codes   []int32   // 1 + the text's index, or 0; as long as is needed for the last text
	texts   []string
	code    map[string]int32

	// spelling, where it is not nil, remembers how each number was first written.
	spelling map[float64]string
}

// maxClasses is the most classes that a target may have.
const maxClasses = 1000

// add appends a cell that was written as raw.
func (c *column) add(v Value, raw string) {
	if v.isNumber {
		c.numbers = append(c.numbers, v.number)
		if c.spelling != nil && len(c.spelling) <= maxClasses {
			if _, seen := c.spelling[v.number]; !seen {
				c.spelling[v.number] = strings.Clone(strings.TrimSpace(raw))
			}
		}
		return
	}
	if !v.missing() {
		c.codes = append(c.codes, make([]int32, len(c.numbers)-len(c.codes))...)
		c.codes = append(c.codes, c.intern(v.text))
	}
	c.numbers = append(c.numbers, math.NaN())
}

func (c *column) intern(text string) int32 {
	text = toUTF8(text)
	code, seen := c.code[text]
	if !seen {
		if c.code == nil {
			c.code = map[string]int32{}
		}
		text = strings.Clone(text) // lets go of the line that it is part of
		c.texts = append(c.texts, text)
		code = int32(len(c.texts))
		c.code[text] = code
	}
	return code
}

// toUTF8 reads text that is not UTF-8 as Windows-1252.
func toUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var decoded strings.Builder
	for i := range len(text) {
		decoded.WriteRune(charmap.Windows1252.DecodeByte(text[i]))
	}
	return decoded.String()
}

func (c *column) at(i int) Value {
	if i < len(c.codes) && c.codes[i] != 0 {
		return Value{text: c.texts[c.codes[i]-1]}
	}
	if math.IsNaN(c.numbers[i]) {
		return Value{}
	}
	return Number(c.numbers[i])
}

// A census counts a column's cells by kind.
type census struct {
	numbers, texts, missing int
	firstText               int  // a row
	words                   bool // some text is not just a spelling of NaN or infinity
}

func (c *column) census() census {
	var n census
	for i, x := range c.numbers {
		switch {
		case !math.IsNaN(x):
			n.numbers++
		case c.at(i).missing():
			n.missing++
		default:
			if n.texts++; n.texts == 1 {
				n.firstText = i
			}
		}
	}
	for _, text := range c.texts {
		if n.words = !nonFinite(text); n.words {
			break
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
	for i := 0; i < len(c.numbers) && len(values) <= limit; i++ {
		if v := c.at(i); !seen[v] {
			seen[v] = true
			values = append(values, v)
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

// sameName compares names as a person would.
func sameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
