package data

import (
	"errors"
	"math"
	"strconv"
)

// parseNumber reads a finite decimal number. Unlike strconv.ParseFloat, it takes
// no NaN, infinity or hexadecimal, and allocates nothing when it meets a word.
func parseNumber[S string | []byte](s S) (float64, bool) {
	i, sign := 0, 1.0
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		if i = 1; s[0] == '-' {
			sign = -1
		}
	}
	var mantissa uint64
	digits, point := 0, -1
	for ; i < len(s); i++ {
		if d := s[i] - '0'; d <= 9 {
			mantissa, digits = mantissa*10+uint64(d), digits+1
		} else if s[i] == '.' && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 || i < len(s) && !isExponent(s[i:]) {
		return 0, false
	}
	if i == len(s) && digits <= 15 {
		// Both operands are exact, so the quotient is correctly rounded.
		if point < 0 {
			point = digits
		}
		return sign * float64(mantissa) / math.Pow10(digits-point), true
	}
	x, err := strconv.ParseFloat(string(s), 64)
	return x, err == nil
}

func isExponent[S string | []byte](s S) bool {
	if len(s) < 2 || s[0] != 'e' && s[0] != 'E' {
		return false
	}
	if s = s[1:]; s[0] == '-' || s[0] == '+' {
		s = s[1:]
	}
	return isDigits(s)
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
