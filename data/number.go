package data

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/internal/number"
)

// scanNumber reads the finite decimal number at the start of s, and returns its
// length, or 0 if there is none. Unlike strconv.ParseFloat, it takes no NaN,
// infinity or hexadecimal, and allocates nothing when it meets a word.
func scanNumber[S string | []byte](s S, point byte) (x float64, n int) {
	if len(s) == 0 {
		return 0, 0
	}
	// Signs come at random, so a branch on them would often be mispredicted.
	var sign uint64
	if s[0] == '-' {
		sign = 1
	}
	if n = int(sign); s[0] == '+' {
		n = 1
	}
	var mantissa uint64
	first := n
	for ; n < len(s) && s[n]-'0' <= 9; n++ {
		mantissa = mantissa*10 + uint64(s[n]-'0')
	}
	digits, exponent := n-first, 0
	if n < len(s) && s[n] == point {
		first = n + 1
		mantissa, n = scanDigits(s, first, mantissa)
		digits, exponent = digits+n-first, first-n
	}
	if digits == 0 {
		return 0, 0
	}
	if n < len(s) && s[n]|0x20 == 'e' {
		e, length := scanExponent(s[n:])
		exponent, n = exponent+e, n+length
	}
	switch ok := digits <= 19 && exponent >= -22 && exponent <= 22; {
	case !ok, mantissa > 1<<53 && exponent > 0:
		return roundNumber(s[:n], point)
	case mantissa > 1<<53:
		if x, ok = divide(mantissa, powersOfTen[-exponent]); !ok {
			return roundNumber(s[:n], point)
		}
	case exponent < 0: // both operands are exact, so the result is correctly rounded
		x = float64(int64(mantissa)) / powersOfTen[-exponent]
	default:
		x = float64(int64(mantissa)) * powersOfTen[exponent]
	}
	return math.Float64frombits(math.Float64bits(x) | sign<<63), n
}

// scanDigits appends the digits from s[n] on to mantissa, and returns where they end.
func scanDigits[S string | []byte](s S, n int, mantissa uint64) (uint64, int) {
	// Eight bytes at a time, with no branch on how many of them are digits.
	const ones = 0x0101010101010101
	for n+8 <= len(s) {
		b := s[n : n+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		w ^= '0' * ones
		count := bits.TrailingZeros64((w+0x76*ones|w)&(0x80*ones)) / 8 // up to the first byte above 9
		w <<= 64 - 8*uint(count)
		w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
		w = (w*100 + w>>16) & 0x0000ffff0000ffff
		w = (w*10000 + w>>32) & 0xffffffff
		if mantissa, n = mantissa*wholePowersOfTen[count]+w, n+count; count < 8 {
			return mantissa, n
		}
	}
	for ; n < len(s) && s[n]-'0' <= 9; n++ {
		mantissa = mantissa*10 + uint64(s[n]-'0')
	}
	return mantissa, n
}

// divide rounds m / d correctly for an m of more than 53 bits, from a quotient
// and its remainder. It fails where that is too close to a tie to call.
func divide(m uint64, d float64) (quotient float64, ok bool) {
	high, low := float64(int64(m>>11))*(1<<11), float64(m&(1<<11-1))
	q := high / d
	rest := (math.FMA(-q, d, high) + low) / d
	quotient = q + float64(rest*(1-0x1p-40))
	return quotient, quotient == q+float64(rest*(1+0x1p-40))
}

var wholePowersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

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

// roundNumber reads a number the slow way.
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
	return errors.Is(err, strconv.ErrRange) || err == nil && !number.Finite(x) || s == "-nan"
}
