package cell

import (
	"math"
	"strings"

	"github.com/kernwright/kernwright/internal/format/decimal"
)

// parseDuration returns the days in a duration or a time of day, as pandas, Python
// and SQL write them: 12:30:00, 2 days 01:00:00.5, or -1 day, 23:00:00.
func parseDuration(s string) (days float64, ok bool) {
	if s == "" || !decimal.IsDigit(s[0]) && s[0] != '-' {
		return 0, false
	}
	c := cursor(s)
	seconds := 0.0
	if strings.Contains(s, " day") {
		sign := c.sign()
		whole := c.number()
		if whole.digits == 0 || !c.take(" days") && !c.take(" day") {
			return 0, false
		}
		seconds = sign * float64(whole.value) * secondsInDay
		c.take(",")
		c.take(" ")
	}
	sign := c.sign()
	clock, ok := c.clock()
	// Counting whole nanoseconds gives the very number that a typed file's ticks do.
	const nanoseconds = 1e9
	ticks := seconds*nanoseconds + sign*math.Round(clock*nanoseconds)
	return ticks / (secondsInDay * nanoseconds), ok
}

func (c *cursor) sign() float64 {
	if c.take("-") {
		return -1
	}
	c.take("+")
	return 1
}

// clock reads all the rest as H:MM:SS, with any fraction and any number of hours, in seconds.
func (c *cursor) clock() (seconds float64, ok bool) {
	hours := c.number()
	if hours.digits == 0 || !c.take(":") {
		return 0, false
	}
	minutes := c.number()
	if minutes.digits != 2 || minutes.value >= 60 || !c.take(":") {
		return 0, false
	}
	seconds, ok = c.fraction()
	return 60*float64(60*hours.value+minutes.value) + seconds, ok && seconds >= 0 && seconds < 60 && *c == ""
}

// WholeDays returns the number in a duration such as 15 days, which pandas and SQL write
// without a clock. It is no number by itself, as it may be a term among words.
func (v Value) WholeDays() (days float64, ok bool) {
	count, unit, _ := strings.Cut(v.Text(), " ")
	if unit != "days" && unit != "day" {
		return 0, false
	}
	return decimal.Parse(count, '.')
}
