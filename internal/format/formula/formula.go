// Package formula keeps a spreadsheet from running a cell of CSV as a formula, by
// the apostrophe that spreadsheets take to mean text.
package formula

import (
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/internal/pattern"
)

// mark is what goes in front of a formula.
const mark = "'"

// formulas match an equals sign before anything, and a sign or @ before a call, a
// reference to another program or sheet, or an operator with both its operands.
// So they do not match +ve, -5%, +/- or @home.
var formulas = pattern.Lazy{Expr: `(?s)^(=.|[-+@].*([(|!]|[\pL\pN%"]\s*[-+*/^&=<>].))`}

// isFormula passes over spaces, as spreadsheets may, and over marks, so that a
// cell that is guarded already gets one more and comes back as it was.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, mark+" \t\r\n")
	if cell == "" || !strings.ContainsRune("=+-@", rune(cell[0])) {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil && formulas.Match(cell)
}

// Guard puts the mark in front of a cell that could be a formula.
func Guard(cell string) string {
	if isFormula(cell) {
		return mark + cell
	}
	return cell
}

// Unguard undoes [Guard].
func Unguard[S string | []byte](cell S) S {
	if len(cell) > 0 && cell[0] == mark[0] && isFormula(string(cell)) {
		return cell[len(mark):]
	}
	return cell
}
