package sniff

import (
	"cmp"
	"strings"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/pattern"
)

// A mark is surely a decimal one if it follows the other mark, or if it does not
// stand as in 1,234.
var (
	sureDecimalPoint = pattern.Lazy{
		Expr: `^[-+]?(\d*\.(\d\d?|\d{4,})|(0?|\d{4,}|\d+([,' \x{a0}\x{202f}]\d{3})+)\.\d+)([eE][-+]?\d+)?$`,
	}
	sureDecimalComma = pattern.Lazy{
		Expr: `^[-+]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}|\d+([.' \x{a0}\x{202f}]\d{3})+),\d+)([eE][-+]?\d+)?$`,
	}
	groupedByPoints = pattern.Lazy{Expr: `^[-+]?\d{1,3}(\.\d{3})+(,\d+|\.\d{3})$`}
)

// ambiguousNumber matches what is a fraction in one notation and thousands in the other.
var ambiguousNumber = pattern.Lazy{Expr: `^[-+]?[1-9]\d{0,2}[.,]\d{3}$`}

// Notation guesses how the records write numbers. Where no cell shows which mark is
// which, it returns one that is ambiguous, such as 1,234, if there is any. Such a cell
// is a fraction if its mark goes with the delimiter, and else text, and so an error.
func Notation(records []Record, delimiter byte) (notation cell.Notation, ambiguous string) {
	hasDecimalComma := firstField(records, ',', sureDecimalComma.Match) != ""
	if firstField(records, '.', sureDecimalPoint.Match) != "" {
		return cell.Notation{Point: '.', Grouped: !hasDecimalComma}, ""
	}
	semicolons := delimiter == ';' // which go with decimal commas
	if (hasDecimalComma || semicolons) && firstField(records, '.', groupedByPoints.Match) != "" {
		return cell.Notation{Point: ',', Grouped: true}, ""
	}
	withPoint := firstField(records, '.', func(field string) bool { return cell.Parse(field).IsNumber() })
	ambiguous = cmp.Or(firstField(records, '.', ambiguousNumber.Match), firstField(records, ',', ambiguousNumber.Match))
	switch {
	case hasDecimalComma && (semicolons || withPoint == ""):
		return cell.Notation{Point: ','}, ""
	case semicolons && withPoint == "":
		return cell.Notation{Point: ','}, ambiguous
	default:
		return cell.Plain(), ambiguous
	}
}

// MayBeThousands reports whether a column has both an ambiguous number and whole
// hundreds, as 1.250 and 850 would be if the mark grouped thousands.
func MayBeThousands(records []Record) bool {
	const digitsInGroup = 3
	hasAmbiguous, hasHundreds := map[int]bool{}, map[int]bool{}
	for _, r := range records {
		for j, field := range r.Fields {
			hasAmbiguous[j] = hasAmbiguous[j] || ambiguousNumber.Match(field)
			hasHundreds[j] = hasHundreds[j] || len(field) == digitsInGroup && decimal.IsDigits(field)
			if hasAmbiguous[j] && hasHundreds[j] {
				return true
			}
		}
	}
	return false
}

// firstField returns the first field that has a mark and matches, or "".
func firstField(records []Record, mark byte, matches func(string) bool) string {
	for _, r := range records {
		for _, field := range r.Fields {
			if strings.IndexByte(field, mark) >= 0 && matches(field) {
				return field
			}
		}
	}
	return ""
}
