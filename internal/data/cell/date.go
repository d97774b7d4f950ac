package cell

import (
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/enum"
)

// A DateOrder says how to read a date such as 01/02/2024.
type DateOrder int

// The orders, which package data describes.
const (
	AutoDates DateOrder = iota
	DayFirst
	MonthFirst
)

// DateOrderNames holds the orders' text forms.
var DateOrderNames = enum.Names[DateOrder]{AutoDates: "auto", DayFirst: "day-first", MonthFirst: "month-first"}

// MarshalText implements encoding.TextMarshaler.
func (o DateOrder) MarshalText() ([]byte, error) { return []byte(DateOrderNames.Of(o)), nil }

// UnmarshalText reads auto, day-first or month-first.
func (o *DateOrder) UnmarshalText(text []byte) error {
	return DateOrderNames.Read(o, text, "order of dates")
}

const secondsInDay = 24 * 60 * 60

// A year of two digits is one of the hundred that start here. Far more tables hold
// dates of birth than dates that lie decades ahead.
const (
	firstShortYear      = 1936
	firstLooseShortYear = 1969 // as in package time
)

// Date returns the days since 1970 of a date, with any time of day as a fraction.
// A month is its first day. With AutoDates, a date must mean the same in either order,
// or be valid in only one. Unlike trying time.Parse's layouts, it does not allocate.
func (v Value) Date(order DateOrder) (days float64, ok bool) { return v.date(order, firstShortYear) }

// LooseDate is [Value.Date] for a version 1 model, to which the year 55 is 2055.
func (v Value) LooseDate(order DateOrder) (days float64, ok bool) {
	return v.date(order, firstLooseShortYear)
}

func (v Value) date(order DateOrder, firstYear int) (days float64, ok bool) {
	if order != AutoDates {
		return parseDate(v.text, order, firstYear)
	}
	dayFirst, isDayFirst := parseDate(v.text, DayFirst, firstYear)
	monthFirst, isMonthFirst := parseDate(v.text, MonthFirst, firstYear)
	if isDayFirst {
		return dayFirst, !isMonthFirst || dayFirst == monthFirst
	}
	return monthFirst, isMonthFirst
}

// AreDates reports whether some distinct values are mostly dates. The seasons
// 2009-10 and 2010-11 only look like months.
func AreDates(values []Value) bool {
	return Mostly(values, Value.IsDate) && slices.ContainsFunc(values, func(v Value) bool { return !v.isSeason() })
}

func (v Value) isSeason() bool {
	c := cursor(v.text)
	first := c.number()
	c.separator()
	second := c.number()
	return c == "" && first.digits == 4 && second.value == (first.value+1)%100
}

// IsDate reports whether v is a date in either order.
func (v Value) IsDate() bool {
	_, isDayFirst := v.Date(DayFirst)
	_, isMonthFirst := v.Date(MonthFirst)
	return isDayFirst || isMonthFirst
}

// DateOrder returns the only order in which v is a date, or else AutoDates.
func (v Value) DateOrder() DateOrder {
	_, isDayFirst := v.Date(DayFirst)
	_, isMonthFirst := v.Date(MonthFirst)
	switch {
	case isDayFirst == isMonthFirst:
		return AutoDates
	case isDayFirst:
		return DayFirst
	default:
		return MonthFirst
	}
}

func parseDate(s string, order DateOrder, firstYear int) (days float64, ok bool) {
	c := cursor(s)
	year, month, day, ok := c.calendarDate(order, firstYear)
	if !ok || year.digits != 4 || day.digits == 0 || day.digits > 2 || month.digits > 2 {
		return 0, false
	}
	midnight := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	exists := int(midnight.Month()) == month.value && midnight.Day() == day.value
	seconds, ok := c.timeOfDay()
	return (float64(midnight.Unix()) + seconds) / secondsInDay, ok && exists
}

// IsMonth reports whether v is a date without a day, such as 2021-01.
func (v Value) IsMonth() bool {
	c := cursor(v.text)
	c.part()
	c.separator()
	c.part()
	return c == "" && v.IsDate()
}
