package data

import (
	"strings"
)

// A notation is the way in which a file writes numbers.
type notation struct {
	point byte // the decimal mark
	// grouped is set if the other mark is known to group thousands.
	grouped bool
}

var plainNotation = notation{point: '.'}

// groupedNumbers match digits in groups of three, for each decimal mark.
var groupedNumbers = map[byte]pattern{
	'.': newPattern(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.\d+)?$`),
	',': newPattern(`^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}\x{2019}]\d{3})+(,\d+)?$`),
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
	// A space groups digits only where that is the custom: beside decimal commas.
	if (n.grouped || n.point == ',' && !strings.Contains(digits, ".")) && digits[len(digits)-1]-'0' <= 9 && groupedNumbers[n.point]().MatchString(digits) {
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
