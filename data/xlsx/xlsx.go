// Package xlsx lets package data read Excel workbooks. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/xlsx"
//
// It follows ECMA-376, Part 1, whose sections the comments cite. It decodes the XML
// itself, because a library's stream of rows has lost the cells' types and formats.
package xlsx

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

func init() { tabular.XLSX = read }

// read reads the sheet that is asked for, or else the first that is visible and not empty.
func read(source *io.SectionReader, asked string, to tabular.Consumer) error {
	w, err := open(source)
	if err != nil {
		return err
	}
	candidates, err := w.candidates(asked)
	if err != nil {
		return err
	}
	for _, entry := range candidates {
		s, err := w.readSheet(entry)
		if err != nil {
			return err
		}
		if len(s.rows) == 0 {
			continue
		}
		if asked == "" && len(w.Sheets) > 1 {
			to.Note(diag.Notef("read sheet %q, of %q", entry.Name, w.names()).Advise("%v picks another", diag.Sheet))
		}
		to.Epoch(w.epoch())
		return s.emit(to)
	}
	return nil
}

// candidates returns the sheet that a user gave by name or position, or else all that are visible.
func (w *workbook) candidates(asked string) ([]sheetEntry, error) {
	if asked == "" {
		return slices.DeleteFunc(slices.Clone(w.Sheets), sheetEntry.isHidden), nil
	}
	at := slices.IndexFunc(w.names(), func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(asked))
	})
	if position, err := strconv.Atoi(asked); at < 0 && err == nil {
		at = position - 1
	}
	if at < 0 || at >= len(w.Sheets) {
		return nil, diag.Errorf("%v: no such sheet; the sheets are %q", diag.Sheet.To(asked), w.names())
	}
	return w.Sheets[at : at+1], nil
}

func (w *workbook) names() []string {
	var names []string
	for _, entry := range w.Sheets {
		names = append(names, entry.Name)
	}
	return names
}
