package sniff

import (
	"strings"

	"github.com/kernwright/kernwright/internal/data/cell"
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

// Notation guesses how the records write numbers. It leaves 1,234 as text, and so
// as an error, where no cell shows which mark is which. The same goes for 1.234
// beside decimal commas. Where it takes 1.234 for a fraction without proof, and a
// thousand is plausible, it returns that cell.
func Notation(records []Record, delimiter byte) (notation cell.Notation, doubtful string) {
	hasDecimalComma := firstField(records, ',', sureDecimalComma.Match) != ""
	if firstField(records, '.', sureDecimalPoint.Match) != "" {
		return cell.Notation{Point: '.', Grouped: !hasDecimalComma}, ""
	}
	semicolons := delimiter == ';' // which go with decimal commas
	if (hasDecimalComma || semicolons) && firstField(records, '.', groupedByPoints.Match) != "" {
		return cell.Notation{Point: ',', Grouped: true}, ""
	}
	withPoint := firstField(records, '.', func(field string) bool { return cell.Parse(field).IsNumber() })
	switch {
	case hasDecimalComma && semicolons, (hasDecimalComma || semicolons) && withPoint == "":
		return cell.Notation{Point: ','}, ""
	case semicolons:
		return cell.Plain(), withPoint
	default:
		return cell.Plain(), ""
	}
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
