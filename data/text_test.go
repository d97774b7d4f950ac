package data_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// wide returns a text in UTF-16.
func wide(order binary.ByteOrder, text string) string {
	return string(testkit.Must(binary.Append(nil, order, utf16.Encode([]rune(text)))))
}

// wantParts checks an error's place, and that it names a setting.
func wantParts(t *testing.T, err error, place diag.Place, setting diag.Setting) {
	t.Helper()
	e, ok := errors.AsType[*diag.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *diag.Error at %v", err, place)
	}
	named := slices.ContainsFunc(e.Settings(), func(c diag.Choice) bool { return c.Setting == setting })
	if e.Place != place || !named {
		t.Errorf("got %v, want it at %v and naming %v", err, place, setting)
	}
}

func TestNamedEncodings(t *testing.T) {
	for _, c := range []struct{ encoding, text, label string }{
		{encoding: "windows-1252", text: "x,y\n1,caf\xe9\n2,b\n", label: "café"},
		{encoding: "windows-1251", text: "x,y\n1,\xe4\xe0\n2,b\n", label: "да"},
		{encoding: "Shift_JIS", text: "x,y\n1,\x94\x4c\n2,b\n", label: "猫"},
		{encoding: "utf-16be", text: wide(binary.BigEndian, "x,y\n1,café\n2,b\n"), label: "café"},
		{encoding: "utf-8", text: "x,y\n1,café\n2,b\n", label: "café"},
		{encoding: "windows-1252", text: "\ufeffx,y\n1,café\n2,b\n", label: "café"}, // the mark wins
	} {
		wantContents(t, c.encoding, c.text, data.ReadOptions{Encoding: c.encoding}, "[[1] [2]] ["+c.label+" b] [0 1]")
	}
	options := data.ReadOptions{Encoding: "latin1", Labels: temporary(t, "caf\xe9\ntea\n")}
	wantContents(t, "labels", "1\n2\n", options, "[[1] [2]] [café tea] [0 1]")
	wantParts(t, data.ReadOptions{Encoding: "klingon"}.Check(), diag.Place{}, diag.Encoding)
}

func TestTextThatIsNotUTF8IsRefusedAtItsLine(t *testing.T) {
	const manyRows = 400000
	for _, c := range []struct {
		text string
		line int
	}{
		{text: "x,y\n1,tea\n2,caf\xe9\n", line: 3},
		{text: "\ufeffx,y\r1,tea\r\n2,caf\xe9", line: 3},
		{text: "x,\xe9\n1,2\n", line: 1},
		{text: "a 1:1\n\xe9 1:2\n", line: 2},
		{text: wide(binary.LittleEndian, "x,y\n1,tea\n"), line: 1},
		{text: wide(binary.BigEndian, "x,y\n1,tea\n"), line: 1},
		{text: "x,y\n" + strings.Repeat("1,é\n", manyRows) + "2,\xe9\n", line: manyRows + 2},
	} {
		for _, encoding := range []string{"", "utf-8"} {
			_, err := read(c.text, data.ReadOptions{Encoding: encoding})
			wantParts(t, err, diag.Place{File: "f", Line: c.line}, diag.Encoding)
		}
	}
	labels := temporary(t, "tea\ncaf\xe9\n")
	_, err := read("1\n2\n", data.ReadOptions{Labels: labels})
	wantParts(t, err, diag.Place{File: labels, Line: 2}, diag.Encoding)
}

// A model file would turn them into U+FFFD, and so merge them.
func TestBytesThatAreNotUTF8AreNoCategory(t *testing.T) {
	rows := [][]data.Value{{data.Text("tea"), data.Text("a")}, {data.Text("caf\xe9"), data.Text("\xe9")}}
	d := testkit.Must(data.NewTable([]string{"x", "y"}, rows, data.ReadOptions{}))
	_, _, err := data.FitEncoding(d, data.NoScale)
	wantParts(t, err, diag.Place{File: "table", Row: 2, Column: "x"}, diag.Ignore)
	_, _, err = testkit.Must(d.Target()).Classes()
	testkit.WantError(t, err, `table: row 2: column "y": "\xe9" is not UTF-8`)
}

// The rows' lengths are odd, so that some cut between chunks falls inside a line end.
func TestLongTextsWithEachLineEnd(t *testing.T) {
	const rows = 300000
	for _, row := range []string{"1,a\n", "1,a\r", "1,a\r\n", "\"1\",\"a\"\r", "1 1:2\r", "1 1:2\r\n"} {
		d := testkit.Must(read(strings.Repeat(row, rows), data.ReadOptions{Header: new(false)}))
		if last := dataops.Place(d, d.Len()-1); d.Len() != rows || last.Line != rows {
			t.Errorf("%q: %d rows, of which the last is at %v", row, d.Len(), last)
		}
	}
}

func TestABadCellsErrorHasItsColumn(t *testing.T) {
	d := testkit.Must(read("a,y\n1,1\n2,2\n12 m2,many\n", data.ReadOptions{}))
	_, _, err := data.FitEncoding(d, data.NoScale)
	wantParts(t, err, diag.Place{File: "f", Line: 4, Column: "a"}, diag.Ignore)
	_, err = testkit.Must(d.Target()).Numbers()
	wantParts(t, err, diag.Place{File: "f", Line: 4, Column: "y"}, diag.Task)

	d = testkit.Must(read("a\n1\nNaN\n", data.ReadOptions{}))
	_, _, err = fitted(t, "a,y\n1,u\n2,v\n", data.NoScale).Apply(d)
	wantParts(t, err, diag.Place{File: "f", Line: 3, Column: "a"}, diag.Missing)
}
