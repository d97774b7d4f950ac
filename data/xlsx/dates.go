package xlsx

import (
	"math"
	"strings"
	"time"

	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/pattern"
)

// A styleSheet gives each style a number format (18.8.39), which alone tells a date from a number.
type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// builtInDates are the formats that show a date without having a code (18.8.30):
// those of all languages, then East Asia's, then Thailand's.
var builtInDates = []int{
	14, 15, 16, 17, 22,
	27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58,
	71, 72, 73, 74, 77, 81,
}

// dates returns whether each style shows a date.
func (s styleSheet) dates() map[int]bool {
	formats := map[int]bool{}
	for _, id := range builtInDates {
		formats[id] = true
	}
	for _, format := range s.Formats {
		formats[format.ID] = showsDate(format.Code)
	}
	styles := map[int]bool{}
	for i, style := range s.Styles {
		styles[i] = formats[style.Format]
	}
	return styles
}

// codeToken matches a token of a format code (18.8.31) in lower case: a literal, a
// bracket, a keyword, seconds with their fraction, a weekday, or any one character.
var codeToken = pattern.Lazy{Expr: `"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|s[.,]0+|aaa|.`}

// showsDate reports whether a format code shows a part of a date. Times of day and
// elapsed times do not: they are numbers of days as they stand.
func showsDate(code string) bool {
	var calendar, monthOrMinute, clock bool
	for _, token := range codeToken.All(strings.ToLower(code)) {
		switch token {
		case "0", "#", "?", "general":
			return false
		case "y", "d", "e", "b", "aaa": // e and b are the years of the Japanese and Buddhist eras
			calendar = true
		case "m":
			monthOrMinute = true
		case "h", "[h]", "[hh]":
			clock = true
		default:
			clock = clock || token[0] == 's'
		}
	}
	return calendar || monthOrMinute && !clock
}

// epoch returns the serial number of 1 January 1970.
func (w *workbook) epoch() float64 {
	const from1900, from1904 = 25569, 24107
	if w.Properties.Date1904 {
		return from1904
	}
	return from1900
}

// date returns the cell for a serial number of days (18.17.4), to Excel's precision of a millisecond.
func (w *workbook) date(serial float64) tabular.Cell {
	const (
		falseLeapDay = 60 // Excel counts a 29 February 1900
		year10000    = 2958466
	)
	days := serial - w.epoch()
	switch {
	case math.Abs(serial) >= year10000:
		return tabular.Number(serial)
	case w.Properties.Date1904: // which has no quirks
	case serial >= 0 && serial < 1: // a time without a day
		return tabular.Number(serial)
	case serial >= 1 && serial < falseLeapDay:
		days++
	}
	return tabular.Instant(time.UnixMilli(int64(math.Round(days * tabular.SecondsInDay * 1000))))
}

// parseISO returns the cell for a date or a time of day in ISO 8601, as strict workbooks store them.
func parseISO(text string) (tabular.Cell, bool) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return tabular.Instant(t), true
		}
	}
	t, err := time.Parse(time.TimeOnly, strings.Trim(text, "TZ"))
	sinceMidnight := t.Sub(t.Truncate(24 * time.Hour))
	return tabular.Duration(sinceMidnight.Nanoseconds(), tabular.SecondsInDay*1e9), err == nil
}
