package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	_ "github.com/kernwright/kernwright/data/xlsx"
	"github.com/kernwright/kernwright/internal/format/tabular"
	"github.com/kernwright/kernwright/internal/format/tabulartest"
	"github.com/kernwright/kernwright/internal/testkit"
)

// A workbook is the XML of a workbook of one sheet.
type workbook struct {
	settings string // elements of the workbook
	styles   string
	sheet    string
}

// bytes returns the workbook in a zip without compression. Its parts have unusual names.
func (b workbook) bytes() []byte {
	const relationship = `<Relationship Id="%s" Type="http://purl.oclc.org/ooxml/%s" Target="%s"/>`
	parts := [][2]string{
		{"_rels/.rels", "<r>" + fmt.Sprintf(relationship, "1", "officeDocument", "xl/book.xml") + "</r>"},
		{"xl/_rels/book.xml.rels", "<r>" +
			fmt.Sprintf(relationship, "1", "worksheet", "/xl/a.xml") +
			fmt.Sprintf(relationship, "2", "styles", "../xl/b.xml") +
			fmt.Sprintf(relationship, "3", "sharedStrings", "c.xml") + "</r>"},
		{"xl/book.xml", `<workbook><sheets><sheet name="a" r:id="1"/></sheets>` + b.settings + "</workbook>"},
		{"xl/a.xml", "<worksheet>" + b.sheet + "</worksheet>"},
		{"xl/b.xml", "<styleSheet>" + b.styles + "</styleSheet>"},
		{"xl/C.xml", "<sst><si><r><t>to </t></r><r><t>kyo</t></r><rPh><t>sound</t></rPh></si></sst>"},
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range parts {
		testkit.Must(testkit.Must(archive.CreateHeader(&zip.FileHeader{Name: part[0]})).Write([]byte(part[1])))
	}
	testkit.Must(0, archive.Close())
	return file.Bytes()
}

// sheet returns the XML of rows such as "a b | 1 _", with merged ranges. A cell may be XML without spaces.
func sheet(rows string, merged ...string) string {
	xml := []byte("<sheetData>")
	add := func(format string, args ...any) { xml = fmt.Appendf(xml, format, args...) }
	for row := range strings.SplitSeq(rows, "|") {
		add("<row>")
		for cell := range strings.FieldsSeq(row) {
			switch {
			case cell == "_":
				add("<c/>")
			case cell[0] == '<':
				add("<c>%s</c>", cell)
			case cell[0] == '#':
				add(`<c t="e"><v>%s</v></c>`, cell)
			case cell[0] <= '9':
				add("<c><v>%s</v></c>", cell)
			default:
				add(`<c t="inlineStr"><is><t>%s</t></is></c>`, cell)
			}
		}
		add("</row>")
	}
	add("</sheetData><mergeCells>")
	for _, reference := range merged {
		add(`<mergeCell ref="%s"/>`, reference)
	}
	return string(xml) + "</mergeCells>"
}

func row(cells string) string { return "<sheetData><row>" + cells + "</row></sheetData>" }

func fixture(name string) []byte { return testkit.Must(os.ReadFile("testdata/" + name + ".xlsx")) }

func wantCells(t *testing.T, what string, file []byte, want string) {
	t.Helper()
	if got, err := tabulartest.Read(tabular.XLSX, file); err != nil || got.String() != want {
		t.Errorf("%s: read %v, %v; want %s", what, got, err, want)
	}
}

func read(file []byte, options data.ReadOptions) error {
	_, err := data.Read(bytes.NewReader(file), "f", options)
	return err
}

func TestEachWritersCellsKeepTheirTypes(t *testing.T) {
	for _, writer := range []string{"openpyxl-1904", "openpyxl-iso", "xlsxwriter"} {
		wantCells(t, writer, fixture(writer), `"042" "NA" "true" 0.1 "2024-01-31" "1999-12-31T23:59:59.75" 0.75 1.5`)
	}
}

func TestCellsOfEveryType(t *testing.T) {
	for xml, want := range map[string]string{
		`<c t="s"><v>0</v></c>`:                             `"to kyo"`,
		`<c t="str"><f>A9</f><v>1</v></c>`:                  `"1"`,
		`<c t="str"><f>""</f><v></v></c><c><v>1</v></c>`:    `_ 1`,
		`<c t="str"><f>A9</f></c>`:                          `!"=A9"`,
		`<c t="str"><v>a_x000D_b_x005F_x0041_</v></c>`:      `"a\rb_x0041_"`,
		`<c t="str"><v>#REF!</v></c>`:                       `"#REF!"`,
		`<c t="e"><v>#N/A</v></c><c t="b"><v>0</v></c>`:     `_ "false"`,
		`<c r="C1"><v>9007199254740993</v></c>`:             `_ _ 9007199254740993`,
		`<c t="d"><v>2024-01-31T09:00:00+09:00</v></c>`:     `"2024-01-31"`,
		`<c><f t="shared" si="0"/><v>0</v></c><c s="999"/>`: `0`,
	} {
		wantCells(t, xml, workbook{sheet: row(xml)}.bytes(), want)
	}
}

func styled(format, code, serial string) workbook {
	b := workbook{
		styles: `<cellXfs><xf numFmtId="0"/><xf numFmtId="` + format + `"/></cellXfs>`,
		sheet:  row(`<c s="1"><v>` + serial + "</v></c>"),
	}
	if code != "" {
		const formats = `<numFmts><numFmt numFmtId="%s" formatCode="%s"/></numFmts>`
		b.styles += fmt.Sprintf(formats, format, html.EscapeString(code))
	}
	return b
}

func TestAFormatCodeTellsADateFromANumber(t *testing.T) {
	const serial, date = "45322.25", `"2024-01-31T06:00:00"`
	for _, code := range []string{
		"yyyymmdd", "YYYY", "m/d;@", "mmm", "mmmmm", "dddd", "dd.mm.yy hh:mm:ss.000", "d/m h:mm AM/PM",
		`[$-407]d\.\ mmmm\ yyyy;@`, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, `[$-411]ggge"年"m"月"`, "[$-411]aaa",
		"[$-107041E]bbbb", `[=0]"";yyyy-mm-dd`, `[Red]"#0 "d-mmm`, `yyyy"년" m"월"`,
	} {
		wantCells(t, code, styled("164", code, serial).bytes(), date)
	}
	for _, code := range []string{
		"General", `General" days"`, `0"年"`, `0 "March"`, `0.0\m`, "0.00E+00", "00-00-0000", "#,##0 USD", "# ?/?",
		"[Red]@", "[$-409]@", `"day"`, `_d*y\d`, "h:mm", "h:mm:ss AM/PM", "mm:ss.0", "[h]:mm", "[mm]", "[mm]:ss",
	} {
		wantCells(t, code, styled("14", code, serial).bytes(), serial)
	}
	for format := range strings.FieldsSeq("14 15 16 17 22 27 31 36 50 57 58 71 77 81") {
		wantCells(t, format, styled(format, "", serial).bytes(), date)
	}
	for format := range strings.FieldsSeq("0 2 11 18 21 32 37 45 46 47 49 59 75 79") {
		wantCells(t, format, styled(format, "", serial).bytes(), serial)
	}
}

func TestSerialNumbersAtTheEdges(t *testing.T) {
	for serial, want := range map[string]string{
		"1":                `"1900-01-01"`,
		"59":               `"1900-02-28"`,
		"61":               `"1900-03-01"`,
		"2958465":          `"9999-12-31"`,
		"45322.9999942130": `"2024-01-31T23:59:59.5"`,
		"-1":               `"1899-12-29"`,
		"0.5":              "0.5",
		"3000000":          "3000000",
	} {
		wantCells(t, serial, styled("14", "", serial).bytes(), want)
	}
	mac := styled("14", "", "0")
	mac.settings = `<workbookPr date1904="true"/>`
	wantCells(t, "the 1904 system", mac.bytes(), `"1904-01-01"`)
}

func TestMergedCellsTakeTheirRangesValue(t *testing.T) {
	wantCells(t, "a MultiIndex", fixture("multi-index"),
		`"region" "shop" "day" "x" | "n" "a" 1 0 | "n" "a" 2 1 | "n" "b" 1 2 | "s" "b" 1 3 | "s" "b" 2 4`)
	for _, c := range []struct{ what, sheet, want string }{
		{"a block", sheet("a b c | u _ 1 | _ _ 2", "A2:B3"), `"a" "b" "c" | "u" "u" 1 | "u" "u" 2`},
		{"a hidden value", sheet("a b | 1 2 | 3 4", "B2:B3"), `"a" "b" | 1 2 | 3 2`},
		{"a title and a footnote", sheet("T | a b | 1 2 | N", "A1:B1", "A4:B4"), `"T" | "a" "b" | 1 2 | "N"`},
		{"a dated title", sheet("T _ _ D | a b c d | 1 2 3 4", "A1:C1"), `"T" _ _ "D" | "a" "b" "c" "d" | 1 2 3 4`},
		{"a tall header", sheet("a b | | 1 2", "A1:A2", "B1:B2"), `"a" "b" | 1 2`},
		{"wide columns", sheet("a _ b | 1 _ 2", "A1:B1", "A2:B2"), `"a" _ "b" | 1 _ 2`},
		{"the whole sheet", sheet("a b | 1 2 | 3", "B2:XFD1048576"), `"a" "b" | 1 2 | 3 2`},
		{"a huge dimension", `<dimension ref="A1:XFD1048576"/>` + sheet("1 2"), "1 2"},
	} {
		wantCells(t, c.what, workbook{sheet: c.sheet}.bytes(), c.want)
	}
}

func TestAHeaderOfTwoRowsIsRefused(t *testing.T) {
	testkit.WantError(t, read(fixture("multi-columns"), data.ReadOptions{}),
		`f:1: the header has two rows: "day" is merged over B1:C1`)
	belowTitle := workbook{sheet: sheet("Title | size _ outcome | w h y | 1 2 a", "A1:C1", "A2:B2")}
	testkit.WantError(t, read(belowTitle.bytes(), data.ReadOptions{}), "f:2: the header has two rows")
}

func TestFormulasThatWereNeverComputedAreRefused(t *testing.T) {
	for _, writer := range []string{"openpyxl", "xlsxwriter"} {
		file := fixture("formulas-" + writer)
		testkit.WantError(t, read(file, data.ReadOptions{}),
			`f:2: column "twice": cell B2 holds a formula that was never computed`, "Ignore=twice")
		if err := read(file, data.ReadOptions{Ignore: []string{"twice"}}); err != nil {
			t.Errorf("%s, with the column ignored: %v", writer, err)
		}
	}
	results := sheet("<f>X9</f><v>0</v> <f>X9</f><v>0</v> | <f>X9</f><v>0</v> <f>X9</f><v>5</v>")
	for settings, want := range map[string]string{
		`<calcPr calcId="191029"/>`:    "0 0 | 0 5",
		`<calcPr fullCalcOnLoad="1"/>`: `!"=X9" 0 | !"=X9" 5`,
		`<calcPr calcOnSave="0"/>`:     `!"=X9" 0 | !"=X9" 5`,
	} {
		wantCells(t, settings, workbook{settings: settings, sheet: results}.bytes(), want)
	}
}

func TestAnErrorCellIsRefusedIfItIsUsed(t *testing.T) {
	file := workbook{sheet: sheet("x y | 1 a | 2 #REF! | 3 b")}.bytes()
	testkit.WantError(t, read(file, data.ReadOptions{}), `f:3: column "y": cell B3 holds the error #REF!`)
	for _, options := range []data.ReadOptions{{Ignore: []string{"y"}}, {Missing: []string{"#REF!"}}} {
		if err := read(file, options); err != nil {
			t.Errorf("with %+v: %v", options, err)
		}
	}
}

func TestACellInTheFarCornerIsRefusedAtOnce(t *testing.T) {
	const corner = `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>`
	xml := strings.Replace(sheet("x y | 1 a | 2 b"), "</sheetData>", corner, 1)
	testkit.WantError(t, read(workbook{sheet: xml}.bytes(), data.ReadOptions{}), "f:1048576: the row lies far below")
}

func TestDamageIsRefused(t *testing.T) {
	flipped := bytes.Replace(workbook{sheet: sheet("x y | 1.366 a")}.bytes(), []byte("1.366"), []byte("1.3e6"), 1)
	testkit.WantError(t, read(flipped, data.ReadOptions{}), "damaged: xl/a.xml", "checksum")
	for xml, want := range map[string]string{
		row(`<c t="s"><v>1</v></c>`):                       `cell A1 holds "1", which is not of its type`,
		row(`<c r="AB1"><v>one</v></c>`):                   `cell AB1 holds "one"`,
		row(`<c r="B1"/><c r="A1"/>`):                      "cell A1 is out of order",
		row(`<c r="XFE1"/>`):                               `no cell "XFE1"`,
		`<sheetData><row r="2"/><row r="1"/></sheetData>`:  "row 1 is out of order",
		`<sheetData><row r="9999999"><c/></row><sheetData`: `no cell "A9999999"`,
		sheet("1", "A1:A0"):                                `no cell "A0"`,
	} {
		testkit.WantError(t, read(workbook{sheet: xml}.bytes(), data.ReadOptions{}), "damaged", want)
	}
}

// The XML is fuzzed inside a sound zip. The reader is called directly, so that nothing recovers a panic.
func FuzzSheet(f *testing.F) {
	dated := styled("164", `[$-407]d\. "m" h:mm:ss.0`, "45322.25")
	f.Add(dated.sheet, dated.styles)
	f.Add(sheet("T | a b c | u _ 1 | #REF! <f>A1</f><v>0</v> 2", "A1:C1", "A3:B4", "C3:XFD1048576"), "")
	f.Add(row(`<c r="B1" t="s"><v>0</v></c><c t="d"><v>12:00:00</v></c><c t="str"><v>_x0041_</v></c>`), "")
	f.Fuzz(func(t *testing.T, sheet, styles string) {
		file := workbook{settings: `<calcPr fullCalcOnLoad="1"/>`, styles: styles, sheet: sheet}.bytes()
		table, _ := tabulartest.Read(tabular.XLSX, file)
		if len(table.Rows) > strings.Count(sheet, "row") {
			t.Errorf("%d rows came of %s", len(table.Rows), sheet)
		}
		for _, row := range table.Rows {
			if len(row) == 0 || row[len(row)-1] == "_" {
				t.Errorf("a row ends in a blank: %q", row)
			}
		}
	})
}

func TestTextsAboveNumbersAreAHeaderEvenIfTheySpellNumbers(t *testing.T) {
	rows := strings.ReplaceAll(sheet("x10 x3 x7 | 1.5 2 0 | 2.5 4 1"), "<t>x", "<t>")
	d := testkit.Must(data.Read(bytes.NewReader(workbook{sheet: rows}.bytes()), "f", data.ReadOptions{}))
	if got := fmt.Sprint(d.Columns()); got != "[10 3 7]" || d.Len() != 2 {
		t.Errorf("read %d rows under %s", d.Len(), got)
	}
}
