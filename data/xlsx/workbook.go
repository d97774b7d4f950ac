package xlsx

import (
	"io"
	"path"

	"github.com/kernwright/kernwright/diag"
)

// A workbook is what its sheets have in common. The exported fields are those of its XML (18.2.27).
type workbook struct {
	Sheets     []sheetEntry `xml:"sheets>sheet"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
		OnSave bool `xml:"calcOnSave,attr"`
	} `xml:"calcPr"`

	archive archive
	parts   map[string]string
	texts   []richText   // the shared strings
	isDate  map[int]bool // by the index of a style
}

type sheetEntry struct {
	Name         string `xml:"name,attr"`
	State        string `xml:"state,attr"`
	Relationship string `xml:"id,attr"`
}

func (e sheetEntry) isHidden() bool { return e.State == "hidden" || e.State == "veryHidden" }

// open reads all of a workbook but its sheets.
func open(source *io.SectionReader) (*workbook, error) {
	a, err := openArchive(source)
	if err != nil {
		return nil, err
	}
	roots, err := a.related("/")
	if err != nil {
		return nil, err
	}
	main := roots["officeDocument"]
	if path.Ext(main) == ".bin" {
		return nil, diag.Errorf("a workbook in Excel's binary .xlsb format").Advise("save it as .xlsx")
	}
	w := &workbook{archive: a}
	w.Calculation.OnSave = true // the schema's default
	if err := a.decode(main, w); err != nil {
		return nil, err
	}
	w.parts, err = a.related(main)
	if err != nil {
		return nil, err
	}

	var shared struct {
		Texts []richText `xml:"si"`
	}
	if err := w.decodeIfPresent("sharedStrings", &shared); err != nil {
		return nil, err
	}
	w.texts = shared.Texts
	var styles styleSheet
	if err := w.decodeIfPresent("styles", &styles); err != nil {
		return nil, err
	}
	w.isDate = styles.dates()
	return w, nil
}

func (w *workbook) decodeIfPresent(kind string, into any) error {
	part, isPresent := w.parts[kind]
	if !isPresent {
		return nil
	}
	return w.archive.decode(part, into)
}

// isStale reports whether the writer leaves it to Excel to compute the formulas.
func (w *workbook) isStale() bool { return w.Calculation.OnLoad || !w.Calculation.OnSave }
