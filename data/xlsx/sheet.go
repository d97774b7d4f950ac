package xlsx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/pattern"
)

// readSheet passes on each row of a sheet that is not blank. Stored values keep all
// their digits, but only the shown ones tell a date or a boolean from a number,
// so it reads both.
func (w workbook) readSheet(name string, emit func(line int, cells []tabular.Cell) error) error {
	storedRows, err := w.file.Rows(name)
	if err != nil {
		return err
	}
	defer storedRows.Close()
	shownRows, err := w.file.Rows(name)
	if err != nil {
		return err
	}
	defer shownRows.Close()

	var cells []tabular.Cell
	for line := 1; storedRows.Next() && shownRows.Next(); line++ {
		stored, storedErr := storedRows.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := shownRows.Columns()
		if err := errors.Join(storedErr, shownErr); err != nil {
			return fmt.Errorf("row %d of sheet %q is damaged: %w", line, name, err)
		}
		cells = w.appendCells(cells[:0], stored, shown)
		if len(cells) == 0 {
			continue
		}
		if err := emit(line, cells); err != nil {
			return err
		}
	}
	return storedRows.Error()
}

// appendCells appends a row's cells, up to the last that is not blank.
func (w workbook) appendCells(cells []tabular.Cell, stored, shown []string) []tabular.Cell {
	for len(shown) < len(stored) {
		shown = append(shown, "")
	}
	for j, value := range stored {
		if strings.TrimSpace(value) == "" {
			continue
		}
		for len(cells) < j {
			cells = append(cells, tabular.Cell{})
		}
		cells = append(cells, w.cell(value, shown[j]))
	}
	return cells
}

// shownDate matches three numbers, a month's name, or a year and a month.
var shownDate = pattern.Lazy{Expr: `(?i)^\d{1,4}([-/]\d\d?[-/]|\.\d\d?\.)\d{1,4}\b` +
	`|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
	`|^\d{4}[-/]\d\d?$|年`}

func (w workbook) cell(stored, shown string) tabular.Cell {
	if stored == shown || shown == "TRUE" || shown == "FALSE" {
		return tabular.Decimal(shown)
	}
	serial, err := strconv.ParseFloat(stored, 64)
	if err != nil || !shownDate.Match(shown) {
		return tabular.Decimal(stored)
	}
	date, err := excelize.ExcelDateToTime(serial, w.datesFrom1904)
	if err != nil {
		return tabular.Decimal(stored)
	}
	return tabular.Instant(date)
}
