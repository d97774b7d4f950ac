package npy

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

// A tick is the unit of a datetime64 or a timedelta64, as in [10ms].
type tick struct {
	count int64
	unit
}

// A unit is so many calendar months, or else seconds/parts of a second.
type unit struct{ months, seconds, parts int64 }

var units = map[string]unit{
	"Y": {months: 12}, "M": {months: 1},
	"W": {seconds: 7 * tabular.SecondsInDay, parts: 1}, "D": {seconds: tabular.SecondsInDay, parts: 1},
	"h": {seconds: 3600, parts: 1}, "m": {seconds: 60, parts: 1}, "s": {seconds: 1, parts: 1},
	"ms": {seconds: 1, parts: 1e3}, "us": {seconds: 1, parts: 1e6}, "ns": {seconds: 1, parts: 1e9},
	"ps": {seconds: 1, parts: 1e12}, "fs": {seconds: 1, parts: 1e15}, "as": {seconds: 1, parts: 1e18},
}

// notATime is NumPy's NaT.
const notATime = math.MinInt64

// parseTick reads what follows the opening bracket.
func parseTick(text string) (t tick, ok bool) {
	name := strings.TrimLeft(text, "0123456789")
	t.count = 1
	if digits := strings.TrimSuffix(text, name); digits != "" {
		t.count, _ = strconv.ParseInt(digits, 10, 32) // out of range gives a count that no date survives
	}
	t.unit, ok = units[strings.TrimSuffix(name, "]")]
	return t, ok
}

// instant returns the cell for so many ticks after the start of 1970.
func (t tick) instant(ticks int64) tabular.Cell {
	n := ticks * t.count
	if t.months > 0 {
		return tabular.Instant(time.Unix(0, 0).UTC().AddDate(0, int(n*t.months), 0))
	}
	nanoseconds := math.Round(float64(n%t.parts) / float64(t.parts) * float64(time.Second))
	return tabular.Instant(time.Unix(n/t.parts*t.seconds, int64(nanoseconds)))
}

// duration takes a month for the Gregorian calendar's mean one, as NumPy does.
func (t tick) duration(ticks int64) tabular.Cell {
	const daysInMonth = 365.2425 / 12
	if t.months > 0 {
		return tabular.Number(float64(ticks*t.count*t.months) * daysInMonth)
	}
	return tabular.Duration(ticks*t.count, tabular.SecondsInDay*float64(t.parts)/float64(t.seconds))
}
