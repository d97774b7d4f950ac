package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kernwright/kernwright/internal/quote"
)

// Number returns the shortest text that reads back as x.
func Number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func fileSize(bytes int) string { return humanize.Bytes(uint64(bytes)) }

// microseconds gives a time to three digits.
func microseconds(seconds float64) string {
	micros := 1e6 * seconds
	decimals := max(0, 2-int(math.Floor(math.Log10(micros))))
	return humanize.FtoaWithDigits(micros, decimals) + " µs"
}

// Few lists the first few words, and says how many there are if that is not all.
func Few(words []string) string {
	const most = 12
	var shown []string
	for _, word := range words[:min(len(words), most)] {
		shown = append(shown, quote.IfNeeded(word))
	}
	if len(words) > most {
		shown = append(shown, fmt.Sprintf("... (%d in all)", len(words)))
	}
	return strings.Join(shown, ", ")
}
