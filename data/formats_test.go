package data_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	_ "github.com/kernwright/kernwright/data/parquet"
	_ "github.com/kernwright/kernwright/data/xlsx"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// fixture returns a file that testdata/generate.py wrote.
func fixture(name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join("testdata", name))))
}

func TestOneTableInEveryFormat(t *testing.T) {
	const want = "[[19753 1234.5 3 1 0 1] [19754.25 617.2 -4 0 1 0] [-1 -0.1 5 1 0 0]] [a b] [0 1 0]"
	for _, name := range []string{
		"table.csv", "table.bz2", "table.xz", "table.zst", "pandas.parquet", "spark.parquet", "table.xlsx",
	} {
		wantContents(t, name, fixture(name), data.ReadOptions{}, want)
	}
	wantContents(t, "gzipped Parquet", zipped(fixture("spark.parquet")), data.ReadOptions{}, want)
	wantContents(t, "sheet by name", fixture("table.xlsx"), data.ReadOptions{Sheet: "other"}, "[[1] [2]] [u v] [0 1]")
	wantContents(t, "sheet by position", fixture("table.xlsx"), data.ReadOptions{Sheet: "2"}, want)
	wantContents(t, "Parquet's types", fixture("types.parquet"), data.ReadOptions{Ignore: []string{"list"}},
		"[[19753 4.294967295e+09 1.5] [-1 1 -2]] [1 2] [0 1]")

	d := testkit.Must(data.ReadFile("testdata/table.xlsx", data.ReadOptions{}))
	got := fmt.Sprint(dataops.Place(d, 1).String(), d.Notes())
	if !strings.HasPrefix(got, `testdata/table.xlsx:5[testdata/table.xlsx: read sheet "Sales"`) {
		t.Errorf("the place and notes are %s", got)
	}
}

func TestOneArrayInEveryFormat(t *testing.T) {
	const want = "[[1.5 0 2 0] [0 -3 0 4] [5 0 0 0.25]] [7 3] [0 1 0]"
	labels := []string{
		"testdata/labels.npy",
		temporary(t, "y\n7\n3\n7\n"),
		temporary(t, ",0\n0,7\n1,3\n2,7\n"),
		temporary(t, "0\n7\n3\n7\n"),
	}
	for i, name := range []string{"c.npy", "fortran.npy", "cube.npy", "csr.npz", "csc.npz", "coo.npz"} {
		wantContents(t, name, fixture(name), data.ReadOptions{Labels: labels[i%len(labels)]}, want)
	}
	wantContents(t, "unnamed arrays", fixture("xy.npz"), data.ReadOptions{}, want)
	wantContents(t, "a chosen array", fixture("split.npz"), data.ReadOptions{Array: "x_train"}, want)
	wantContents(t, "a column as the target", fixture("c.npy"), data.ReadOptions{Target: "2", Ignore: []string{"4"}},
		"[[1.5 2] [0 0] [5 0]] [0 -3] [0 1 0]")
}

func TestLabelsThatAreWords(t *testing.T) {
	for labels, want := range map[string]string{
		"cat\nbig dog\nhen\n":                                      "[cat big dog hen] [0 1 2]",
		"animal\ncat\nbig dog\nhen\n":                              "[cat big dog hen] [0 1 2]",
		"very good\nvery bad\nvery good\n":                         "[very good very bad] [0 1 0]",
		"war|drama\nwar\ndrama\n":                                  "[war|drama war drama] [0 1 2]",
		"war\ndrama\nwar;drama\n":                                  "[war drama war;drama] [0 1 2]",
		"12:30\n13:00\n12:30\n":                                    "[12:30 13:00] [0 1 0]",
		"\ty\n0\tcat\n1\tbig dog\n2\tcat\n":                        "[cat big dog] [0 1 0]",
		"\"x\"\n\"1\" \"cat\"\n\"2\" \"big dog\"\n\"3\" \"cat\"\n": "[cat big dog] [0 1 0]",
	} {
		wantContents(t, labels, "1\n2\n4\n", data.ReadOptions{Labels: temporary(t, labels)}, "[[1] [2] [4]] "+want)
	}
}

func cifar(labels ...byte) string {
	var file []byte
	for i, label := range labels {
		file = append(append(file, label), bytes.Repeat([]byte{51 * byte(i%5)}, 3072)...)
	}
	return string(file)
}

func TestCIFAR(t *testing.T) {
	d := testkit.Must(read(cifar(bytes.Repeat([]byte{9, 0, 4}, 200)...), data.ReadOptions{}))
	e, _, _ := data.FitEncoding(d, data.AutoScale)
	x, _, _ := e.Apply(d)
	labels, class, _ := testkit.Must(d.Target()).Classes()
	if got := fmt.Sprint(d.Len(), e.Features(), x.At(599, 3071), labels, class[599]); got != "600 3072 0.8 [9 0 4] 2" {
		t.Errorf("got %s", got)
	}
}

// halfSheets returns a workbook whose sheets are cut short, in a sound archive.
func halfSheets(workbook string) string {
	return rezipped(workbook, func(name string, content []byte) []byte {
		if strings.HasPrefix(name, "xl/worksheets/") {
			return content[:len(content)/2]
		}
		return content
	})
}

func unzipped(archive string) *zip.Reader {
	return testkit.Must(zip.NewReader(strings.NewReader(archive), int64(len(archive))))
}

// rezipped returns a sound archive, in which each file has been through a function.
func rezipped(archive string, change func(name string, content []byte) []byte) string {
	var b bytes.Buffer
	from, to := unzipped(archive), zip.NewWriter(&b)
	for _, f := range from.File {
		content := change(f.Name, testkit.Must(fs.ReadFile(from, f.Name)))
		testkit.Must(testkit.Must(to.CreateHeader(&zip.FileHeader{Name: f.Name})).Write(content))
	}
	testkit.Must(0, to.Close())
	return b.String()
}

func TestAnUnusableTargetIsNotReplacedByAFeature(t *testing.T) {
	d := testkit.Must(read(fixture("objects.npz"), data.ReadOptions{}))
	_, err := d.Target()
	testkit.WantError(t, err, "astype(str)")
}

func TestFormatErrors(t *testing.T) {
	const upToPageSize = "PAR1\x15\x04\x15\x10\x15"
	hugePage := strings.Replace(fixture("types.parquet"), upToPageSize+"\x14", upToPageSize+"\xfe\xff\xff\xff\x07", 1)
	for want, c := range map[string]struct {
		text    string
		options data.ReadOptions
	}{
		"does not end in its index":              {text: fixture("spark.parquet")[:900]},
		"archive is damaged or cut short":        {text: fixture("table.xlsx")[:2000]},
		`the sheets are ["Empty" "Sales"`:        {fixture("table.xlsx"), data.ReadOptions{Sheet: "Costs"}},
		"no rows of data":                        {fixture("table.xlsx"), data.ReadOptions{Sheet: "Empty"}},
		"Sheet is for Excel":                     {table, data.ReadOptions{Sheet: "1"}},
		"convert it with astype":                 {text: fixture("objects.npy")},
		"the workbook is damaged: xl/worksheets": {text: halfSheets(fixture("table.xlsx"))},
		"a page is larger than its column":       {text: hugePage},
		"name it with Array":                     {text: fixture("split.npz")},
		`no array is named "z"`:                  {fixture("xy.npz"), data.ReadOptions{Target: "z"}},
		"save it with .tocsr()":                  {text: fixture("dia.npz")},
		"labels must be a single column":         {table, data.ReadOptions{Labels: "testdata/c.npy"}},
		"image 10 of what looks like a CIFAR":    {text: cifar(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)[:30000]},
		"f:1: this is not UTF-8 text":            {text: "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"},
		"Excel's old .xls format, or encrypted":  {text: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00"},
	} {
		_, err := read(c.text, c.options)
		testkit.WantError(t, err, want)
	}
}

// A file that is cut anywhere is refused, unless all its rows are there.
func TestCutFilesAreRefused(t *testing.T) {
	for _, name := range []string{
		"table.bz2", "table.xz", "table.zst", "pandas.parquet", "table.xlsx", "c.npy", "fortran.npy", "xy.npz",
	} {
		whole := fixture(name)
		want := testkit.Must(contents(whole, data.ReadOptions{}))
		for n := 8; n < len(whole); n += 1 + len(whole)/150 {
			if got, err := contents(whole[:n], data.ReadOptions{}); err == nil && got != want {
				t.Errorf("%s, cut to %d of %d bytes, reads as %s", name, n, len(whole), got)
			}
		}
	}
}
