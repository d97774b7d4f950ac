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
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/format/unpack"
)

func init() { tabular.XLSX = read }

func read(source *io.SectionReader, sheet string, to tabular.Consumer) error {
	limit := unpack.Limit(source.Size())
	file, err := excelize.OpenReader(source, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return fmt.Errorf("the workbook is damaged, or not in the xlsx format: %w", err)
	}
	defer file.Close()
	if err := checkSheets(source); err != nil {
		return fmt.Errorf("the workbook is damaged: %w", err)
	}
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return err
	}
	w := workbook{file: file, datesFrom1904: properties.Date1904 != nil && *properties.Date1904}
	if sheet == "" {
		return w.readFirstWithData(to)
	}
	name, err := w.findSheet(sheet)
	if err != nil {
		return err
	}
	return w.readSheet(name, to.Row)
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

type workbook struct {
	file          *excelize.File
	datesFrom1904 bool
}

// findSheet returns the name of the sheet that a user gave by name or position.
func (w workbook) findSheet(asked string) (string, error) {
	sheets := w.file.GetSheetList()
	at := slices.IndexFunc(sheets, func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(asked))
	})
	if position, err := strconv.Atoi(asked); at < 0 && err == nil {
		at = position - 1
	}
	if at < 0 || at >= len(sheets) {
		return "", diag.Errorf("%v: no such sheet; the sheets are %q", diag.Sheet.To(asked), sheets)
	}
	return sheets[at], nil
}

// readFirstWithData reads the first sheet that is visible and not empty.
func (w workbook) readFirstWithData(to tabular.Consumer) error {
	sheets := w.file.GetSheetList()
	for _, name := range sheets {
		visible, _ := w.file.GetSheetVisible(name) // the name is the workbook's own
		if !visible {
			continue
		}
		hasData := false
		err := w.readSheet(name, func(line int, cells []tabular.Cell) error {
			if !hasData && len(sheets) > 1 {
				to.Note(diag.Notef("read sheet %q, of %q", name, sheets).Advise("%v picks another", diag.Sheet))
			}
			hasData = true
			return to.Row(line, cells)
		})
		if hasData || err != nil {
			return err
		}
	}
	return nil
}
