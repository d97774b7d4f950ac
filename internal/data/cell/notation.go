package cell

import (
	"strings"

	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/pattern"
)

// A Notation is the way in which a file writes numbers.
type Notation struct {
	// Point is the decimal mark, '.' or ','.
	Point byte
	// Grouped is set if the other mark is known to group thousands.
	Grouped bool
}

// Plain returns the notation with decimal points and no groups.
func Plain() Notation { return Notation{Point: '.'} }

// These match digits in groups of three, for each decimal mark.
var (
	groupedWithPoint = pattern.Lazy{Expr: `^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.\d+)?$`}
	groupedWithComma = pattern.Lazy{Expr: `^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}\x{2019}]\d{3})+(,\d+)?$`}
)

const typographicMinus = "\u2212"

// Parse returns what a field means, once it has been through [Clean].
func (n Notation) Parse(field string) Value {
	if x, ok := decimal.Parse(field, n.Point); ok {
		return Numeral(x, field)
	}
	if IsUsualMissingMark(field) {
		return Value{}
	}
	digits := strings.Replace(field, typographicMinus, "-", 1)
	if n.HasGroups(digits) {
		digits = n.withoutGroups(digits)
	}
	if x, ok := decimal.Parse(digits, n.Point); ok {
		return Numeral(x, digits)
	}
	if days, ok := parseDuration(field); ok {
		return Number(days)
	}
	_, isForeign := decimal.Parse(digits, '.')
	return Value{text: field, isForeign: isForeign}
}

// HasGroups reports whether s, which is not empty, is a number with its digits in groups.
func (n Notation) HasGroups(s string) bool {
	if !decimal.IsDigit(s[len(s)-1]) {
		return false
	}
	if n.Point == '.' {
		return n.Grouped && groupedWithPoint.Match(s)
	}
	// Beside decimal commas, spaces group digits by custom. Points need proof.
	return (n.Grouped || !strings.Contains(s, ".")) && groupedWithComma.Match(s)
}

func (n Notation) withoutGroups(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == rune(n.Point) || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, s)
}
