package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Number returns the shortest text that reads back as x.
func Number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// Few lists the first few words, and says how many there are if that is not all.
func Few(words []string) string {
	const most = 12
	if len(words) > most {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("... (%d in all)", len(words)))
	}
	return strings.Join(words, ", ")
}

var lineEnds = strings.NewReplacer("\r", `\r`, "\n", `\n`)

// OneLine escapes the line ends in a label, for a file that has one label a line.
func OneLine(label string) string { return lineEnds.Replace(label) }
