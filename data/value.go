package data

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// A Value is one raw cell: a number, a text, or, as the zero Value, missing.
// Values are comparable.
type Value struct {
	number   float64
	text     string
	isNumber bool
}

// Number returns the cell that holds x.
func Number(x float64) Value { return Value{number: x, isNumber: true} }

// Text returns what s means as a cell of a table. Spaces around it are dropped.
// A decimal number is that number; "", "NA", "null", "?" and their like are missing.
func Text(s string) Value { return plainNotation.cell(clean(s)) }

func isMissing(s string) bool {
	switch s {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", `\N`, "?":
		return true
	}
	return false
}

// clean brings text to composed UTF-8, without padding. What is not UTF-8 is
// taken for Windows-1252.
func clean(s string) string {
	if !utf8.ValidString(s) {
		var decoded strings.Builder
		for i := range len(s) {
			decoded.WriteRune(charmap.Windows1252.DecodeByte(s[i]))
		}
		s = decoded.String()
	}
	if norm.NFC.QuickSpanString(s) < len(s) {
		s = norm.NFC.String(s)
	}
	return strings.TrimFunc(s, func(r rune) bool { return r == 0 || r == '\ufeff' || unicode.IsSpace(r) })
}

func (v Value) missing() bool { return v == Value{} }

// String returns the cell's text, which is empty if it is missing.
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

// UnmarshalJSON reads a number, a string, a boolean (as its text) or null (as missing).
func (v *Value) UnmarshalJSON(b []byte) error {
	s := string(b)
	if strings.HasPrefix(s, "[") || strings.HasPrefix(s, "{") {
		return fmt.Errorf("a cell is a number, a string or null, not %s", clip(s))
	}
	if strings.HasPrefix(s, `"`) {
		if err := json.Unmarshal(b, &s); err != nil {
			return err
		}
	}
	*v = Text(s)
	return nil
}

// clip quotes a user's text for a message, and shortens it if it is long.
func clip(s string) string {
	const most = 60
	if len(s) > most {
		return strconv.Quote(s[:most]) + "..."
	}
	return strconv.Quote(s)
}
