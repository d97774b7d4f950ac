package cell

import (
	"strings"
	"time"

	"github.com/kernwright/kernwright/internal/format/decimal"
)

// A cursor is what is left to read of a date.
type cursor string

// A datePart is a number, or the name of a month.
type datePart struct {
	value   int
	digits  int
	isMonth bool
}

// calendarDate reads three parts, or a month's two, and tells which is which.
func (c *cursor) calendarDate(order DateOrder, firstYear int) (year, month, day datePart, ok bool) {
	first := c.part()
	separator := c.separator()
	second := c.part()
	if *c == "" {
		year, month, ok = yearAndMonth(first, separator, second)
		return year, month, datePart{value: 1, digits: 1}, ok
	}
	secondSeparator := c.separator()
	third := c.part()

	named := first.isMonth || second.isMonth
	if separator == 0 || secondSeparator == 0 || !named && (separator != secondSeparator || separator == ' ') {
		return year, month, day, false
	}
	day, month = first, second
	year = third
	switch {
	case first.digits == 4:
		year, day = day, year
	case first.isMonth, !named && order == MonthFirst && separator != '.': // no country writes M.D.Y
		month, day = day, month
	}
	// 1.10.12 is more likely a version than a date.
	if year.digits == 2 && (named || separator != '.' || day.digits+month.digits == 4) {
		yearsLater := (year.value + 2000 - firstYear) % 100
		year = datePart{value: firstYear + yearsLater, digits: 4}
	}
	return year, month, day, true
}

// yearAndMonth reads 2021-01, 01/2021, Jan 2021 or 2021 Jan. Two parts could be
// any code, so the year must be a likely one.
func yearAndMonth(first datePart, separator byte, second datePart) (year, month datePart, ok bool) {
	const earliest, latest = 1800, 2199
	year, month = first, second
	if second.digits == 4 {
		year, month = second, first
	}
	isMonth := month.isMonth || month.digits == 2 && separator == '-' || month.digits > 0 && separator == '/'
	return year, month, isMonth && year.value >= earliest && year.value <= latest
}

// timeOfDay reads all the rest as a time, with any zone, in seconds after midnight UTC.
func (c *cursor) timeOfDay() (seconds float64, ok bool) {
	if *c == "" {
		return 0, true
	}
	if !c.take("T") && !c.take(" ") {
		return 0, false
	}
	hour := c.number()
	ok = c.take(":")
	minute := c.number()
	if c.take(":") {
		seconds, ok = c.fraction()
	}
	if !ok || hour.digits == 0 || hour.value > 24 || minute.digits != 2 || minute.value >= 60 {
		return 0, false
	}
	if seconds < 0 || seconds >= 61 { // a minute may have a leap second
		return 0, false
	}
	c.take(" ")
	if c.take("AM") {
		hour.value %= 12
	} else if c.take("PM") {
		hour.value = hour.value%12 + 12
	}
	minutes := 60*hour.value + minute.value - c.zone()
	return 60*float64(minutes) + seconds, *c == ""
}

// zone reads any zone, and returns the minutes by which it is ahead of UTC.
func (c *cursor) zone() int {
	switch {
	case c.take("+"):
		return c.offset()
	case c.take("-"):
		return -c.offset()
	case !c.take("Z"):
		c.take("UTC")
	}
	return 0
}

// offset reads HH, HH:MM or HHMM, as minutes.
func (c *cursor) offset() int {
	hours := c.number()
	if hours.digits == 4 {
		return hours.value/100*60 + hours.value%100
	}
	c.take(":")
	return hours.value*60 + c.number().value
}

// take skips a prefix in any letter case, and reports whether it was there.
func (c *cursor) take(prefix string) bool {
	found := len(*c) >= len(prefix) && strings.EqualFold(string((*c)[:len(prefix)]), prefix)
	if found {
		*c = (*c)[len(prefix):]
	}
	return found
}

func (c *cursor) number() datePart {
	const mostDigits = 12 // more than any part has, and too few to overflow
	var p datePart
	for len(*c) > 0 && decimal.IsDigit((*c)[0]) && p.digits < mostDigits {
		p.value = p.value*10 + int((*c)[0]-'0')
		p.digits++
		*c = (*c)[1:]
	}
	return p
}

func (c *cursor) fraction() (float64, bool) {
	x, n := decimal.Scan(string(*c), '.')
	*c = (*c)[n:]
	return x, n > 0
}

func (c *cursor) part() datePart {
	p := c.number()
	if p.digits > 0 {
		return p
	}
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if c.take(name) || month == time.September && c.take("Sept") || c.take(name[:3]) {
			return datePart{value: int(month), isMonth: true}
		}
	}
	return p
}

// separator skips what stands between the parts of a date, and returns its first byte, or 0.
func (c *cursor) separator() byte {
	if len(*c) == 0 || strings.IndexByte("-/., ", (*c)[0]) < 0 {
		return 0
	}
	first := (*c)[0]
	*c = (*c)[1:]
	c.take(" ")
	return first
}
