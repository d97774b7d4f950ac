package data

import (
	"strings"
	"time"

	"github.com/kernwright/kernwright/internal/enum"
)

// A DateOrder says how to read a date such as 01/02/2024.
type DateOrder int

const (
	// AutoDates takes the order from a date that can be read only one way.
	AutoDates DateOrder = iota
	// DayFirst reads it as the first of February.
	DayFirst
	// MonthFirst reads it as the second of January.
	MonthFirst
)

var dateOrderNames = enum.Names[DateOrder]{AutoDates: "auto", DayFirst: "day-first", MonthFirst: "month-first"}

// MarshalText implements [encoding.TextMarshaler].
func (o DateOrder) MarshalText() ([]byte, error) { return []byte(dateOrderNames.Of(o)), nil }

// UnmarshalText reads auto, day-first or month-first.
func (o *DateOrder) UnmarshalText(text []byte) error {
	return dateOrderNames.Read(o, text, "order of dates")
}

// readDate returns the days since 1970 of a date, with any time of day as a
// fraction. With AutoDates, a date must mean the same in either order, or be
// valid in only one. Unlike trying time.Parse's layouts, it does not allocate.
func readDate(s string, order DateOrder) (days float64, ok bool) {
	if order != AutoDates {
		return readDateIn(s, order)
	}
	a, okA := readDateIn(s, DayFirst)
	b, okB := readDateIn(s, MonthFirst)
	if okA {
		return a, !okB || a == b
	}
	return b, okB
}

func isDate(s string) bool {
	_, okA := readDateIn(s, DayFirst)
	_, okB := readDateIn(s, MonthFirst)
	return okA || okB
}

func readDateIn(s string, order DateOrder) (days float64, ok bool) {
	c := cursor(s)
	var parts [3]datePart
	var separators [2]byte
	for i := range parts {
		if parts[i] = c.part(); i < 2 {
			separators[i] = c.separator()
		}
	}
	named := parts[0].name || parts[1].name
	year, month, day := parts[2], parts[1], parts[0]
	switch {
	case !named && (separators[0] != separators[1] || separators[0] == ' '), separators[0] == 0, separators[1] == 0:
		return 0, false
	case parts[0].digits == 4:
		year, day = day, year
	case parts[0].name, !named && order == MonthFirst && separators[0] != '.': // no country writes M.D.Y
		month, day = day, month
	}
	// 1.10.12 is more likely a version than a date.
	if year.digits == 2 && (named || separators[0] != '.' || day.digits+month.digits == 4) {
		year = datePart{value: 1969 + (year.value+31)%100, digits: 4}
	}
	t := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	seconds, ok := c.clock()
	ok = ok && year.digits == 4 && day.digits > 0 && day.digits <= 2 && month.digits <= 2 && int(t.Month()) == month.value && t.Day() == day.value
	return (float64(t.Unix()) + seconds) / (24 * 3600), ok
}

// A cursor is the text that is left to read.
type cursor string

type datePart struct {
	value, digits int
	name          bool // of a month
}

func (c *cursor) take(prefix string) bool {
	found := len(*c) >= len(prefix) && strings.EqualFold(string((*c)[:len(prefix)]), prefix)
	if found {
		*c = (*c)[len(prefix):]
	}
	return found
}

func (c *cursor) number() (p datePart) {
	for ; len(*c) > 0 && (*c)[0]-'0' <= 9 && p.digits < 12; *c = (*c)[1:] {
		p.value, p.digits = p.value*10+int((*c)[0]-'0'), p.digits+1
	}
	return p
}

func (c *cursor) part() datePart {
	p := c.number()
	for month := time.January; p.digits == 0 && month <= time.December; month++ {
		if c.take(month.String()) || month == time.September && c.take("Sept") || c.take(month.String()[:3]) {
			return datePart{value: int(month), name: true}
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

// clock reads all the rest as a time of day, with any zone, in seconds after midnight UTC.
func (c *cursor) clock() (seconds float64, ok bool) {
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
		var n int
		seconds, n = scanNumber(string(*c), '.')
		*c, ok = (*c)[n:], n > 0
	}
	ok = ok && hour.digits > 0 && hour.value <= 24 && minute.digits == 2 && minute.value < 60 && seconds >= 0 && seconds < 61
	c.take(" ")
	if c.take("AM") {
		hour.value %= 12
	} else if c.take("PM") {
		hour.value = hour.value%12 + 12
	}
	minutes := 60*hour.value + minute.value - c.zone()
	return 60*float64(minutes) + seconds, ok && *c == ""
}

// zone returns the minutes by which a zone is ahead of UTC.
func (c *cursor) zone() int {
	sign := 1
	if c.take("-") {
		sign = -1
	} else if !c.take("+") {
		_ = c.take("Z") || c.take("UTC")
		return 0
	}
	hours := c.number()
	if hours.digits == 4 {
		return sign * (hours.value/100*60 + hours.value%100)
	}
	c.take(":")
	return sign * (hours.value*60 + c.number().value)
}

// dateOrder returns the order of a column's dates: the user's, or else what the
// column shows, or else AutoDates.
func dateOrder(d *Dataset, c *column) DateOrder {
	if d.options.Dates != AutoDates {
		return d.options.Dates
	}
	for _, v := range c.all() {
		_, dayFirst := readDateIn(v.text, DayFirst)
		if _, monthFirst := readDateIn(v.text, MonthFirst); dayFirst && !monthFirst {
			return DayFirst
		} else if monthFirst && !dayFirst {
			return MonthFirst
		}
	}
	return AutoDates
}
