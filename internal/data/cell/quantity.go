package cell

import "github.com/kernwright/kernwright/internal/pattern"

var (
	decoratedNumber = pattern.Lazy{
		Expr: `^[-+\x{2212}(']?\p{Sc}?\s?-?\d([\d,.'\s\x{a0}\x{202f}]*\d)?\s?[-%\p{Sc})]?$`,
	}
	numberWithUnit = pattern.Lazy{Expr: `^[-+]?\d[\d,.]*\s?([^\d\s]\S{0,7})$`}
	versionNumber  = pattern.Lazy{Expr: `^\d+(\.\d+)*\.\d\d?(\.\d+)+$|^\d+\.\d+\.\d\d?$`}
)

// IsDecoratedNumber reports whether v is text only because of a currency, a
// percent sign, or the marks between its digits.
func (v Value) IsDecoratedNumber() bool { return decoratedNumber.Match(v.text) }

func (v Value) unit() string {
	unit, _ := numberWithUnit.Group(v.text)
	return unit
}

// AreQuantities reports whether some distinct values are mostly numbers that
// cannot be read as they are: decorated, or all with one unit. They must not pass
// as categories.
func AreQuantities(values []Value) bool {
	// A few terms, such as 36 months and 60 months, serve as well as categories.
	const fewTerms = 4
	unit := ""
	if len(values) > fewTerms {
		unit = values[len(values)/2].unit()
	}
	return Mostly(values, func(v Value) bool {
		if !v.isForeign && Parse(v.text).isNumber { // as a typed text, it is a code
			return false
		}
		return v.IsDecoratedNumber() && !versionNumber.Match(v.text) || unit != "" && v.unit() == unit
	})
}

// Mostly reports whether more than half of the values pass a test.
func Mostly(values []Value, passes func(Value) bool) bool {
	count := 0
	for _, v := range values {
		if passes(v) {
			count++
		}
	}
	return 2*count > len(values)
}
