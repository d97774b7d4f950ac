// Package cell says what one raw cell means: a number, a text, a date, a boolean or nothing.
package cell

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Value is a number, a text, or, as the zero Value, missing. Values are comparable.
type Value struct {
	number   float64
	text     string
	isNumber bool
}

// Number returns the cell that holds x.
func Number(x float64) Value { return Value{number: x, isNumber: true} }

// Text returns the cell that holds s as text, whatever it looks like.
func Text(s string) Value { return Value{text: s} }

// Parse returns what s means as a cell of a table with decimal points.
func Parse(s string) Value { return Plain().Parse(Clean(s)) }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v.isNumber }

// IsMissing reports whether v is neither a number nor a text.
func (v Value) IsMissing() bool { return v == Value{} }

// Number returns the number, or 0 for any other value.
func (v Value) Number() float64 { return v.number }

// Text returns the text, or "" for any other value.
func (v Value) Text() string { return v.text }

// String returns the text or the number's shortest spelling, or "" if v is missing.
func (v Value) String() string {
	switch {
	case !v.isNumber:
		return v.text
	case v.number == float64(int64(v.number)):
		return strconv.FormatInt(int64(v.number), 10)
	default:
		return strconv.FormatFloat(v.number, 'g', -1, 64)
	}
}

// Clean composes a text's accents, and drops the padding around it.
func Clean(s string) string {
	if norm.NFC.QuickSpanString(s) < len(s) {
		s = norm.NFC.String(s)
	}
	return strings.TrimFunc(s, func(r rune) bool { return r == 0 || unicode.IsSpace(r) })
}

// LooseKey is the same for texts that differ only in letter case, width and spacing.
func LooseKey(s string) string {
	words := strings.Fields(norm.NFKC.String(Clean(s)))
	return strings.ToLower(strings.Join(words, " "))
}

func isUsualMissingMark(s string) bool {
	switch s {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", `\N`, "?":
		return true
	}
	return false
}

// MissingValues returns the values that a user's own marks for a missing cell stand for.
func MissingValues(marks []string) []Value {
	var values []Value
	for _, mark := range marks {
		values = append(values, Parse(mark))
		if strings.EqualFold(mark, "NaN") {
			values = append(values, Text("NaN"), Text("nan"), Text("NAN"))
		}
	}
	return values
}
