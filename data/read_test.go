package data_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

func read(text string, options data.ReadOptions) (*data.Dataset, error) {
	return data.Read(iotest.HalfReader(strings.NewReader(text)), "f", options)
}

// contents returns a file's unscaled features and its labels, as text.
func contents(text string, options data.ReadOptions) (string, error) {
	d, err := read(text, options)
	if err != nil {
		return "", err
	}
	target, err := d.Target()
	if err != nil {
		return "", err
	}
	d = dataops.TargetRows(target)
	e, _, err := data.FitEncoding(d, data.NoScale)
	if err != nil {
		return "", err
	}
	x, _, err := e.Apply(d)
	if err != nil || e.Features() > 1000 {
		return "", err
	}
	labels, class, err := target.Classes()
	return fmt.Sprint(testkit.Rows(x), labels, class), err
}

func wantContents(t *testing.T, name, text string, options data.ReadOptions, want string) {
	t.Helper()
	if got, err := contents(text, options); got != want || err != nil {
		t.Errorf("%s: read %s, %v; want %s", name, got, err, want)
	}
}

func zipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	testkit.Must(z.Write([]byte(text)))
	testkit.Must(0, z.Close())
	return b.String()
}

func small(t testing.TB, name string) string {
	t.Helper()
	return string(testkit.Must(os.ReadFile("../testdata/libsvm/" + name + ".txt")))
}

const table = "a,b,kind\n1.5,-2,café\n2.25,30,tea\n-1,4e-3,café\n"

func TestTablesAsTheyAreSaved(t *testing.T) {
	const fromR = `"a" "b" "kind"
"1" 1.5 -2 "café"
"2" 2.25 30 "tea"
"3" -1 4e-3 "café"
`
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(table) }
	for name, text := range map[string]string{
		"plain":                 table,
		"gzip":                  zipped(table),
		"no last line end":      strings.TrimSpace(table),
		"CRLF":                  swap("\n", "\r\n"),
		"CR":                    swap("\n", "\r"),
		"byte-order mark":       "\ufeff" + table,
		"UTF-16":                wide(binary.LittleEndian, "\ufeff"+table),
		"UTF-16, big-endian":    wide(binary.BigEndian, "\ufeff"+table),
		"tabs":                  swap(",", "\t"),
		"semicolons":            swap(",", ";"),
		"decimal commas":        swap(",", ";", ".", ","),
		"spaces":                swap(",", "   ", "\n", " \n "),
		"spaces and commas":     swap(",", " ", ".", ","),
		"spaces after commas":   swap(",", ", "),
		"quotes":                `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"blank rows":            swap("\n", "\n\n,,\n"),
		"trailing commas":       swap("\n", ",\n"),
		"title":                 "Sales of drinks\n\n" + table,
		"padded title":          "Drinks,,\n" + table,
		"export details":        "Source:,shop\nExported:,today\n" + table,
		"group names":           "Size,,\n" + table,
		"Excel's separator":     "sep=;\n" + swap(",", ";"),
		"mixed line ends":       strings.Replace(swap("\n", "\r\n"), "\r\n", "\r", 2),
		"quoted decimal commas": swap("1.5", `"1,5"`, "2.25", `"2,25"`),
		"a comment":             table + "# the end\n",
		"numpy's own spaces":    "# " + swap(",", " "),
		"pandas, unnamed":       ",0,1,2\n0,1.5,-2,café\n1,2.25,30,tea\n2,-1,4e-3,café\n",
		"numpy header":          "# " + table,
		"no header":             swap("a,b,kind\n", ""),
		"numbered header":       swap("a,b,kind", "0,1,2"),
		"pandas index":          ",a,b,kind\n0,1.5,-2,café\n1,2.25,30,tea\n2,-1,4e-3,café\n",
		"R row names":           fromR,
	} {
		wantContents(t, name, text, data.ReadOptions{}, "[[1.5 -2] [2.25 30] [-1 0.004]] [café tea] [0 1 0]")
	}
}

func TestOptionsChooseColumns(t *testing.T) {
	const text = "Id,n,k,w,y\n7,1,5,2,a\n8,2,6,3,b\n9,4,5,1,a\n"
	for want, options := range map[string]data.ReadOptions{
		"[[1 5 2] [2 6 3] [4 5 1]] [a b] [0 1 0]": {},
		"[[7 1] [8 2] [9 4]] [a b] [0 1 0]": {
			Keep: []string{"id"}, Ignore: []string{"3"}, WeightColumn: "w",
		},
		"[[1 1 0] [2 0 1] [4 1 0]] [a b] [0 1 0]":       {Categorical: []string{"k"}, WeightColumn: "4"},
		"[[1 2 1 0] [2 3 0 1] [4 1 1 0]] [5 6] [0 1 0]": {Target: " K"},
		"[[1 5] [2 6] [4 5]] [2 3 1] [0 1 2]":           {Ignore: []string{"y"}},
	} {
		wantContents(t, fmt.Sprintf("%+v", options), text, options, want)
	}
	wantContents(t, "header given", "5,6\n1,2\n3,4\n", data.ReadOptions{Header: new(true)}, "[[1] [3]] [2 4] [0 1]")
	wantContents(t, "header denied", "u,a\nv,b\n", data.ReadOptions{Header: new(false)}, "[[1 0] [0 1]] [a b] [0 1]")
	w := testkit.Must(read(text, data.ReadOptions{WeightColumn: "w"})).Weights()
	if !slices.Equal(w, []float64{2, 3, 1}) {
		t.Errorf("the weights are %v", w)
	}
}

func TestLIBSVMText(t *testing.T) {
	for _, name := range []string{"qid", "comment_head", "comment_colon", "blank", "bom"} {
		wantContents(t, name, small(t, name), data.ReadOptions{}, "[[1] [-1]] [1 -1] [0 1]")
	}
	for name, want := range map[string]string{
		"crlf_labelonly": "[[0] [-1]] [1 -1] [0 1]",
		"unsorted":       "[[1 1] [-1 0]] [1 -1] [0 1]",
		"zerobased":      "[[1 1] [-1 2]] [1 -1] [0 1]",
		"dense":          "[[1 0.5] [-1 0.1]] [0.7 0.2] [0 1]",
		"prec8":          "[[1.00000001e+08] [1.00000004e+08]] [1 -1] [0 1]",
	} {
		wantContents(t, name, small(t, name), data.ReadOptions{}, want)
	}
	wantContents(t, "spellings", "+1 1:1\n1.0\t2:2\n-1 1:3\n", data.ReadOptions{},
		"[[1 0] [0 2] [3 0]] [+1 -1] [0 0 1]")
}

func idx(code byte, shape []uint32, body string) string {
	return string(testkit.Must(binary.Append([]byte{0, 0, code, byte(len(shape))}, binary.BigEndian, shape))) + body
}

func temporary(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "labels")
	testkit.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestIDX(t *testing.T) {
	images := idx(8, []uint32{2, 1, 2}, "\x00\xff\x0a\x0d")
	for name, labels := range map[string]string{
		"IDX labels":  zipped(idx(8, []uint32{2}, "\x07\x03")),
		"text labels": "7\r\n3\r\n",
	} {
		options := data.ReadOptions{Labels: temporary(t, labels)}
		wantContents(t, name, zipped(images), options, "[[0 255] [10 13]] [7 3] [0 1]")
		wantContents(t, name, idx(0x0b, []uint32{2, 1}, "\xff\xfe\x01\x00"), options, "[[-2] [256]] [7 3] [0 1]")
		wantContents(t, name, idx(0x0d, []uint32{2, 1}, "\x3f\xc0\x00\x00\xc0\x00\x00\x00"), options,
			"[[1.5] [-2]] [7 3] [0 1]")
	}
	_, err := read(images, data.ReadOptions{Labels: temporary(t, "1\n2\n3\n")})
	testkit.WantError(t, err, "2 rows", "3 labels")
}

func TestBadFilesNamePlaceAndCause(t *testing.T) {
	long := zipped(strings.Repeat("1 1:0.5 2:0.25\n", 200000))
	for text, want := range map[string]string{
		"":                                   "f: the file is empty",
		" \n\n":                              "f: the file is empty",
		"a,b\n":                              "f: no rows of data",
		"a,b,y\n1,2,u\n3,v\n4,5,u\n":         "f:3: the row has 2 cells, but the table has 3",
		"a,b,y\n1,2,u\n\n3,4,5,v\n":          "f:4: the row has 4 cells",
		"a,b,y\n1,2,3,u\n2,4,5,v\n":          "f:2: the row has 4 cells",
		"a,y\n1,u\nNaN,v\n":                  `f:3: column "a": cannot read "NaN"`,
		"a,y\ninf,u\n-inf,v\n":               `f:2: column "a": cannot read "inf"`,
		"a,y\n1,u\n1e999,v\n":                `f:3: column "a": cannot read "1e999"`,
		"a,y\n1,u\n2,v\n12 m2,u\n":           `f:4: column "a": cannot read "12 m2" as a finite number`,
		"a,y\n\"1,234\",u\n\"2,500\",v\n":    `f:2: column "a": cannot read "1,234"`,
		"a,y\n$5,u\n$6,v\n":                  `f:2: column "a": cannot read "$5"`,
		"a,y\n1,1\n2,nan\n":                  `f:3: column "y": the target is nan`,
		"a,y\n1,u\n2,\"v\n":                  "f:3: a quote opens here",
		"a,a,y\n1,2,u\n":                     `both named "a"`,
		"a,y\n1,u\n1,v\n":                    "no column is left",
		"1:0.5 2:1\n":                        `f:1: no row has both a value for the target "label"`,
		"a,b,y\n#1,2,u\n#2,v\n#3,4,v\n":      "f:3: the row has 2 cells",
		"a;b;y\n6.400;2,5;u\n6.450;3;v\n":    `f:2: column "a": cannot read "6.400"`,
		"1,2 1:0.5\n":                        `f:1: label "1,2"`,
		"1 1:1\n1 -1:2\n":                    `f:2: "-1:2" is not index:value`,
		small(t, "dupidx"):                   `f:1: "1:1": index 1 appears twice`,
		small(t, "comma"):                    `f:1: "1:0,5"`,
		small(t, "nan"):                      `f:1: "1:nan"`,
		small(t, "inf"):                      `f:1: "1:inf"`,
		small(t, "trunc"):                    `f:2: "2" is not index:value`,
		small(t, "wrapidx"):                  `f:1: "4294967297:1": the index is above`,
		zipped(table)[:30]:                   "cut short",
		long[:len(long)-50]:                  "cut short",
		long[:len(long)-8] + "12345678":      "checksum",
		idx(8, []uint32{1 << 20, 784}, "ab"): "cut short",
		idx(8, []uint32{1, 1}, "ab"):         "goes on after",
		idx(8, []uint32{5, 0}, ""):           "is not rows of",
		idx(8, []uint32{1, 2}, "ab"):         "give one with Labels",
	} {
		_, err := contents(text, data.ReadOptions{})
		testkit.WantError(t, err, want)
	}
	for want, options := range map[string]data.ReadOptions{
		`Target=z: no such column; the columns are "a", "b", "kind"`: {Target: "z"},
		"Ignore=4: no such column":                                   {Ignore: []string{"4"}},
		"cannot be the target and":                                   {Target: "a", Ignore: []string{"a"}},
		`f:2: column "b": a weight must be`:                          {WeightColumn: "b"},
	} {
		_, err := read(table, options)
		testkit.WantError(t, err, want)
	}
	_, err := contents("a,y\n1,u\n2,v\n12 m2,u\n", data.ReadOptions{})
	testkit.WantError(t, err, "as a finite number; fix the cell, or pass Ignore=a")
	_, err = read("1 1:1\n", data.ReadOptions{Target: "1"})
	testkit.WantError(t, err, "no columns to choose from")
}

func TestTextIsANumberOnlyIfItIsDecimal(t *testing.T) {
	if got := data.Parse(" +1.50e1 "); got != data.Number(15) {
		t.Errorf("a padded number was read as %#v", got)
	}
	for _, word := range []string{"-", ".", "1e", "1e+", "e5", "1.2.3", "0x10", "1_000", "--1", "Inf"} {
		if v := data.Parse(word); v.String() != word || v == data.Number(0) {
			t.Errorf("%q was read as %#v", word, v)
		}
	}
}
