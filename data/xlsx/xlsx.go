// Package xlsx lets package data read Excel workbooks. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/xlsx"
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

func init() { tabular.XLSX = read }

func read(source *io.SectionReader, asked string, sink tabular.Sink) error {
	limit := tabular.MaxUnpacked(source.Size())
	book, err := excelize.OpenReader(source, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return fmt.Errorf("the workbook is damaged, or not in the xlsx format: %w", err)
	}
	defer book.Close()
	if err := checkSheets(source); err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	r := sheetReader{book: book, from1904: properties.Date1904 != nil && *properties.Date1904}

	sheets := book.GetSheetList()
	if asked != "" {
		at := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(asked)) })
		if position, err := strconv.Atoi(asked); at < 0 && err == nil {
			at = position - 1
		}
		if at < 0 || at >= len(sheets) {
			return fmt.Errorf("--sheet %s: no such sheet; the sheets are %q", asked, sheets)
		}
		return r.read(sheets[at], sink.Row)
	}
	for _, name := range sheets {
		if visible, _ := book.GetSheetVisible(name); !visible { // the name is the workbook's own
			continue
		}
		found := false
		err := r.read(name, func(line int, cells []tabular.Cell) error {
			if !found && len(sheets) > 1 {
				sink.Note(fmt.Sprintf("read sheet %q, of %q; --sheet picks another", name, sheets))
			}
			found = true
			return sink.Row(line, cells)
		})
		if found || err != nil {
			return err
		}
	}
	return nil
}

// checkSheets makes sure that each sheet is well-formed XML. Where one is not,
// excelize just stops reading its rows.
func checkSheets(source *io.SectionReader) error {
	archive, err := zip.NewReader(source, source.Size())
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if path.Dir(f.Name) != "xl/worksheets" || path.Ext(f.Name) != ".xml" {
			continue
		}
		text, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(xml.NewDecoder(text).Decode(&struct{}{}), text.Close()); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nil
}

type sheetReader struct {
	book     *excelize.File
	from1904 bool
}

// read passes on each row of a sheet that is not blank. Stored values keep all
// their digits, but only the shown ones tell a date or a boolean from a number,
// so it reads both.
func (r sheetReader) read(sheet string, emit func(line int, cells []tabular.Cell) error) error {
	stored, err := r.book.Rows(sheet)
	if err != nil {
		return err
	}
	defer stored.Close()
	shown, err := r.book.Rows(sheet)
	if err != nil {
		return err
	}
	defer shown.Close()

	var cells []tabular.Cell
	for line := 1; stored.Next() && shown.Next(); line++ {
		values, err1 := stored.Columns(excelize.Options{RawCellValue: true})
		looks, err2 := shown.Columns()
		if err := errors.Join(err1, err2); err != nil {
			return fmt.Errorf("row %d of sheet %q is damaged: %w", line, sheet, err)
		}
		looks = append(looks, make([]string, max(0, len(values)-len(looks)))...)
		cells = cells[:0]
		for j, value := range values {
			if strings.TrimSpace(value) != "" {
				cells = append(append(cells, make([]tabular.Cell, j-len(cells))...), r.cell(value, looks[j]))
			}
		}
		if len(cells) > 0 {
			if err := emit(line, cells); err != nil {
				return err
			}
		}
	}
	return stored.Error()
}

// shownDate matches three numbers, a month's name, or a year and a month.
var shownDate = regexp.MustCompile(`(?i)^\d{1,4}([-/]\d\d?[-/]|\.\d\d?\.)\d{1,4}\b|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|^\d{4}[-/]\d\d?$|年`)

func (r sheetReader) cell(value, shown string) tabular.Cell {
	if value == shown {
		return tabular.Cell{Text: value}
	}
	if shown == "TRUE" || shown == "FALSE" {
		return tabular.Cell{Text: shown}
	}
	if serial, err := strconv.ParseFloat(value, 64); err == nil && shownDate.MatchString(shown) {
		if t, err := excelize.ExcelDateToTime(serial, r.from1904); err == nil {
			return tabular.Date(t)
		}
	}
	return tabular.Cell{Text: value}
}
