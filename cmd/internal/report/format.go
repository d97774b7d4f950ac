package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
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
	if len(words) > most {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("... (%d in all)", len(words)))
	}
	return strings.Join(words, ", ")
}

var lineEnds = strings.NewReplacer("\r", `\r`, "\n", `\n`)

// oneLine escapes the line ends in a label, for a file that has one label a line.
func oneLine(label string) string { return lineEnds.Replace(label) }

// escapeFormula keeps a spreadsheet from running a cell as a formula, by the
// apostrophe that it takes to mean text. Numbers and lone signs are harmless.
func escapeFormula(cell string) string {
	const formulaStarts = "=+-@\t\r"
	if len(cell) < 2 || strings.IndexByte(formulaStarts, cell[0]) < 0 {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return "'" + cell
}
