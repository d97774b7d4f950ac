package report

import (
	"strings"

	"github.com/kernwright/kernwright/internal/format/formula"
)

// A Record is a row of CSV.
type Record struct {
	Cells []string
	// Quoted marks cells that get quotes whatever they hold, which encoding/csv cannot do. It may be short.
	Quoted []bool
}

// appendTo appends the record's line. It guards each cell that a spreadsheet would run as a formula.
func (r Record) appendTo(text []byte) []byte {
	isBlankLine := len(r.Cells) == 1 && r.Cells[0] == "" // which readers pass over
	for j, cell := range r.Cells {
		if j > 0 {
			text = append(text, ',')
		}
		cell = formula.Guard(cell)
		if isBlankLine || j < len(r.Quoted) && r.Quoted[j] || strings.ContainsAny(cell, ",\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text = append(text, cell...)
	}
	return append(text, '\n')
}
