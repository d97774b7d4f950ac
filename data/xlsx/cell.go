package xlsx

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/pattern"
)

// A rawCell is a cell's XML (18.3.1.4).
type rawCell struct {
	Reference string   `xml:"r,attr"`
	Type      string   `xml:"t,attr"`
	Style     int      `xml:"s,attr"`
	Formula   *string  `xml:"f"`
	Value     *string  `xml:"v"`
	Inline    richText `xml:"is"`
}

// A richText is a text, or runs of it in different fonts (18.4.8).
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (r richText) cell() tabular.Cell { return textCell(r.Plain + strings.Join(r.Runs, "")) }

// escape matches the code of a character that XML cannot hold, such as _x000D_ (22.9.2.19).
var escape = pattern.Lazy{Expr: `_x[[:xdigit:]]{4}_`}

func textCell(text string) tabular.Cell {
	if strings.Contains(text, "_x") {
		text = escape.Replace(text, func(code string) string {
			character, _ := strconv.ParseUint(strings.Trim(code, "_x"), 16, 16)
			return string(rune(character))
		})
	}
	return tabular.Text(strings.TrimSpace(text))
}

// value returns what a cell holds, by its type (18.18.11).
func (w *workbook) value(c rawCell, at position) (tabular.Cell, error) {
	var stored string
	if c.Value != nil {
		stored = strings.TrimSpace(*c.Value)
	}
	switch {
	case c.Type == "inlineStr" && stored == "":
		return c.Inline.cell(), nil
	case c.Type == "inlineStr", c.Type == "str" && c.Value != nil:
		return textCell(stored), nil
	case stored == "" && c.Formula != nil:
		return uncomputed(*c.Formula, at), nil
	case stored == "", c.Type == "e" && stored == "#N/A": // Excel's own mark of a gap
		return tabular.Cell{}, nil
	case c.Type == "e":
		fault := diag.Errorf("cell %v holds the error %s", at, stored).
			Advise("mend it").
			Advise("pass %v if it stands for a missing cell", diag.Missing.To(stored))
		return tabular.Unreadable(stored, fault), nil
	}
	value, ok := w.parse(c, stored)
	if !ok {
		return value, fmt.Errorf("cell %v holds %.40q, which is not of its type", at, stored)
	}
	return value, nil
}

func (w *workbook) parse(c rawCell, stored string) (value tabular.Cell, ok bool) {
	switch c.Type {
	case "", "n":
		number := tabular.Decimal(stored)
		if number.IsNumber() && w.isDate[c.Style] {
			return w.date(number.Number), true
		}
		return number, number.IsNumber()
	case "s":
		i, err := strconv.Atoi(stored)
		if err == nil && i >= 0 && i < len(w.texts) {
			return w.texts[i].cell(), true
		}
	case "b":
		isTrue, err := strconv.ParseBool(stored)
		return tabular.Boolean(isTrue), err == nil
	case "d":
		return parseISO(stored)
	}
	return tabular.Cell{}, false
}

func uncomputed(formula string, at position) tabular.Cell {
	fault := diag.Errorf("cell %v holds a formula that was never computed", at).
		Advise("recalculate and save the workbook in Excel or LibreOffice")
	return tabular.Unreadable("="+formula, fault)
}
