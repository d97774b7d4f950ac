package data

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// scanNumber reads the finite decimal number at the start of s, and returns its
// length, or 0 if there is none. Unlike strconv.ParseFloat, it takes no NaN,
// infinity or hexadecimal, and allocates nothing when it meets a word.
func scanNumber[S string | []byte](s S, point byte) (x float64, n int) {
	negative := len(s) > 0 && s[0] == '-'
	if negative || len(s) > 0 && s[0] == '+' {
		n = 1
	}
	var mantissa uint64
	first := n
	for ; n < len(s) && s[n]-'0' <= 9; n++ {
		mantissa = mantissa*10 + uint64(s[n]-'0')
	}
	digits, exponent := n-first, 0
	if n < len(s) && s[n] == point {
		n++
		for first = n; n < len(s) && s[n]-'0' <= 9; n++ {
			mantissa = mantissa*10 + uint64(s[n]-'0')
		}
		digits, exponent = digits+n-first, first-n
	}
	if digits == 0 {
		return 0, 0
	}
	if n < len(s) && s[n]|0x20 == 'e' {
		e, length := scanExponent(s[n:])
		exponent, n = exponent+e, n+length
	}
	switch {
	case digits > 19 || mantissa > 1<<53 || exponent < -22 || exponent > 22:
		return roundNumber(s[:n], point)
	case exponent < 0: // both operands are exact, so the result is correctly rounded
		x = float64(int64(mantissa)) / powersOfTen[-exponent]
	default:
		x = float64(int64(mantissa)) * powersOfTen[exponent]
	}
	if negative {
		x = -x
	}
	return x, n
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// scanExponent reads what starts with an e, and returns 0, 0 if it is no exponent.
func scanExponent[S string | []byte](s S) (exponent, n int) {
	first := 1
	if len(s) > 1 && (s[1] == '-' || s[1] == '+') {
		first = 2
	}
	for n = first; n < len(s) && s[n]-'0' <= 9; n++ {
		exponent = min(exponent*10+int(s[n]-'0'), 1<<20)
	}
	if n == first {
		return 0, 0
	}
	if s[1] == '-' {
		return -exponent, n
	}
	return exponent, n
}

// roundNumber reads a number that one float64 operation cannot.
func roundNumber[S string | []byte](s S, point byte) (x float64, n int) {
	digits := string(s)
	if point != '.' {
		digits = strings.Replace(digits, string(rune(point)), ".", 1)
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return 0, 0
	}
	return x, len(s)
}

// parseNumber reads s if it is just a number.
func parseNumber[S string | []byte](s S, point byte) (float64, bool) {
	x, n := scanNumber(s, point)
	return x, n > 0 && n == len(s)
}

func isDigits[S string | []byte](s S) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return len(s) > 0
}

// nonFinite reports whether s spells NaN, an infinity or a number out of range.
func nonFinite(s string) bool {
	x, err := strconv.ParseFloat(s, 64)
	return errors.Is(err, strconv.ErrRange) || err == nil && !finite(x) || s == "-nan"
}

// A notation is the way in which a file writes numbers.
type notation struct {
	point byte // the decimal mark
	// grouped is set if the other mark is known to group thousands.
	grouped bool
}

var plainNotation = notation{point: '.'}

// groupedNumbers match digits in groups of three, for each decimal mark.
var groupedNumbers = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.\d+)?$`),
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}\x{2019}]\d{3})+(,\d+)?$`),
}

// cell returns what a cleaned field means.
func (n notation) cell(field string) Value {
	if x, ok := parseNumber(field, n.point); ok {
		return Number(x)
	}
	if isMissing(field) {
		return Value{}
	}
	digits := strings.Replace(field, "\u2212", "-", 1) // the typographic minus
	if n.grouped && digits[len(digits)-1]-'0' <= 9 && groupedNumbers[n.point].MatchString(digits) {
		digits = strings.Map(func(r rune) rune {
			if r == '-' || r == rune(n.point) || r >= '0' && r <= '9' {
				return r
			}
			return -1
		}, digits)
	}
	if x, ok := parseNumber(digits, n.point); ok {
		return Number(x)
	}
	return Value{text: field}
}
