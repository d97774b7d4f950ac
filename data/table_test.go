package data_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// feature returns what a column of the given cells becomes, or the error.
func feature(options data.ReadOptions, cells ...string) string {
	text := []byte("x\ty\n")
	for i, cell := range cells {
		text = fmt.Appendf(text, "%s\t%d\n", cell, i%2)
	}
	got, err := contents(string(text), options)
	if err != nil {
		return err.Error()
	}
	return got[:strings.Index(got, "]]")+2]
}

func TestRealColumns(t *testing.T) {
	var none data.ReadOptions
	for i, c := range []struct {
		options data.ReadOptions
		cells   string
		want    string
	}{
		{none, "TRUE|false|NA|True", "[[1] [0] [0.6666666666666666] [1]]"},
		{none, "yes|no|maybe", "[[0 0 1] [0 1 0] [1 0 0]]"},
		{none, "x||x", "[[1] [0] [1]]"},
		{none, "caf\u00e9|cafe\u0301|tea", "[[1 0] [1 0] [0 1]]"},
		{none, "1.2.3|1.10.2", "[[0 1] [1 0]]"},
		{none, `5" pipe|6" pipe`, "[[1 0] [0 1]]"},

		{none, "1970-01-02|1970/2/1|3 Jan 1970|January 4, 1970|05-Jan-70|6.1.1970", "[[1] [31] [2] [3] [4] [5]]"},
		{
			none, "1970-01-02T06:00:00Z|1970-01-02 06:00+03:00|1/13/1970 6:00 PM|1/13/1970 12:00 AM",
			"[[1.25] [1.125] [12.75] [12]]",
		},
		{none, "01/02/1970|13/01/1970", "[[31] [12]]"},
		{none, "01/02/1970|01/13/1970", "[[1] [12]]"},
		{none, "01/01/1970|01/02/1970", `f:3: column "x": cannot tell the day from the month in "01/02/1970"`},
		{none, "13/01/1970|01/13/1970", "f:3: column \"x\": cannot tell the day from the month"},
		{data.ReadOptions{Dates: data.DayFirst}, "01/01/1970|01/02/1970", "[[0] [31]]"},
		{none, "2024-01-31|2024-02-30|2024-03-01", `f:3: column "x": cannot read "2024-02-30" as a date`},

		{none, "1,234.5|\u22122|1,000", "[[1234.5] [-2] [1000]]"},
		{none, "1.234,5|1\u00a0000,25|2.000", "[[1234.5] [1000.25] [2000]]"},
		{none, "1,234|2,500", "name the decimal mark with Decimal"},
		{data.ReadOptions{Decimal: ','}, "1,234|2,500", "[[1.234] [2.5]]"},
		{data.ReadOptions{Decimal: '.'}, "1,234|2,500", "[[1234] [2500]]"},
		{none, "1,5|2.5|3.5", `f:2: column "x": cannot read "1,5"`},
		{none, "1 kg|2 kg|3 kg|4 kg|5.5 kg", `f:2: column "x": cannot read "1 kg"`},
		{none, "5%|7%", `cannot read "5%"`},
		{data.ReadOptions{Categorical: []string{"x"}}, "5%|7%", "[[1 0] [0 1]]"},

		{none, "-|-|-|-|-|-|-|-|-|-|-|-|1|2|3|4|5|6|7|8|9|10|11", "pass Missing=- if"},
		{none, "1|NaN|3", "pass Missing=NaN"},
		{data.ReadOptions{Missing: []string{"NaN", "-999"}}, "1|nan|3|-999.0", "[[1] [2] [3] [2]]"},
	} {
		if got := feature(c.options, strings.Split(c.cells, "|")...); !strings.Contains(got, c.want) {
			t.Errorf("case %d, %s: got %s, want %s", i, c.cells, got, c.want)
		}
	}
}

func TestHeadersOfNumbers(t *testing.T) {
	const body = "0.1,0.5,0.3,0.2,1\n0.4,0.2,0.1,0.3,2\n0.2,0.3,0.6,0.1,1\n"
	want := testkit.Must(contents(body, data.ReadOptions{}))
	for _, header := range []string{
		"400,402.5,405,407.5,protein", "400,402.5,405,407.5,410", "2024,2023,2022,2021,0", "0,1,2,3,4",
	} {
		wantContents(t, header, header+"\n"+body, data.ReadOptions{}, want)
	}
}

func TestAmbiguousTables(t *testing.T) {
	var none data.ReadOptions
	wantContents(t, "a comma in an unused column", "a,tags,y\n1.234,\"1,2\",u\n2.125,x,v\n",
		data.ReadOptions{Ignore: []string{"tags"}}, "[[1.234] [2.125]] [u v] [0 1]")
	wantContents(t, "one column of decimal commas", "a\n-1,5\n2,5\n", data.ReadOptions{Labels: temporary(t, "1\n2\n")},
		"[[-1.5] [2.5]] [1 2] [0 1]")
	wantContents(t, "a title over two columns", "My title;\na;y\n1;u\n2;v\n", none, "[[1] [2]] [u v] [0 1]")
	wantContents(t, "a stray note", "a,y,\n1,u,\n2,v,check\n", data.ReadOptions{Ignore: []string{"3"}},
		"[[1] [2]] [u v] [0 1]")
	wantContents(t, "a time is no index:value", "1970-01-02 12:00\tu\n1970-01-03 06:00\tv\n", none,
		"[[1.5] [2.25]] [u v] [0 1]")
	wantContents(t, "all words", "p0,red,lo\np1,red,hi\np2,blue,lo\n", data.ReadOptions{Ignore: []string{"1"}},
		"[[0 1] [0 1] [1 0]] [lo hi] [0 1 0]")
	if d := testkit.Must(read("0,1,y\n"+strings.Repeat("3,4,lo\n5,6,hi\n", 15), none)); d.Len() != 30 {
		t.Errorf("under a header of 0, 1 and y, there are %d rows", d.Len())
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"a,y\nRed,1\nred,2\nblue,1\n": `both "Red" and "red"`,
		"a;y\n6.400;u\n6.450;v\n":     "the point in 6.400 is read as a decimal point",
		"a,y\n1,u\n# b\n2,v\n":        "skipped 1 lines that are empty or comments, the first of which is line 3",
	} {
		target := testkit.Must(testkit.Must(read(text, data.ReadOptions{})).Target())
		_, notes, _ := data.FitEncoding(dataops.TargetRows(target), data.NoScale)
		got := fmt.Sprint(dataops.TargetRows(target).Notes(), target.Notes(), notes)
		if !strings.Contains(got, want) {
			t.Errorf("the notes are %s, want one with %s", got, want)
		}
	}
}

// Cells with quotes, delimiters and line breaks fall across the cuts between chunks.
func TestLongTablesAgreeWithEncodingCSV(t *testing.T) {
	rng := testkit.Rand(1)
	parts := []string{"a", `"`, ",", "\n", "\n\n", `""`, " b", "007"}
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	testkit.Must(0, w.Write([]string{"note", "x", "y"}))
	for i := range 120000 {
		note := "<" + parts[rng.IntN(len(parts))] + parts[rng.IntN(len(parts))] + ">"
		testkit.Must(0, w.Write([]string{note, strconv.Itoa(i), "u"}))
	}
	w.Flush()

	d := testkit.Must(read(text.String(), data.ReadOptions{Threads: 3}))
	notes, numbers := testkit.Must(d.Cells("note")), testkit.Must(d.Cells("x"))
	oracle := csv.NewReader(&text)
	testkit.Must(oracle.Read())
	for i := range 120000 {
		want := testkit.Must(oracle.Read())
		line, _ := oracle.FieldPos(0)
		place := dataops.Place(d, i)
		if notes[i] != want[0] || numbers[i] != want[1] || place != (diag.Place{File: "f", Line: line}) {
			t.Fatalf("%s is %q and %s, want %q on line %d", place, notes[i], numbers[i], want, line)
		}
	}
}

// Each chunk guesses the width, first index and storage for itself.
func TestLongLIBSVMTextWhoseShapeChanges(t *testing.T) {
	for last, want := range map[string]string{
		"3 0:5 4:6\n": "[0 1 2 0 0] [5 0 0 0 6] false",
		"3 40:6\n":    "[1 2 0 0 0] [0 0 0 0 0] true",
	} {
		d := testkit.Must(read(strings.Repeat("1 1:1 2:2\n", 150000)+last, data.ReadOptions{}))
		e, _, _ := data.FitEncoding(d, data.NoScale)
		x, _, _ := e.Apply(d)
		rows := testkit.Rows(x.Select([]int{70000, 150000}))
		got := fmt.Sprint(rows[0][:5], rows[1][:5], x.Sparse())
		place := dataops.Place(d, 150000)
		if got != want || place.String() != "f:150001" {
			t.Errorf("got %s at %s, want %s", got, place, want)
		}
	}
}

// endless is a stream that repeats a text, and counts what it has given.
type endless struct {
	text  string
	given int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.given%len(e.text):])
	e.given += n
	return n, nil
}

func TestBatchesReadOnlyAsFarAsTheyNeed(t *testing.T) {
	source := &endless{text: strings.Repeat("1,2,3,4,5,6,7,8\n", 1000)}
	rows := 0
	for d, err := range data.Batches(source, "f", data.ReadOptions{Threads: 2}) {
		if err != nil || dataops.Place(d, 0).Line != rows+1 || source.given > 16*(rows+d.Len())+5<<20 {
			t.Fatalf("after %d rows and %d bytes: %v", rows, source.given, err)
		}
		rows += d.Len()
		if rows > 600000 {
			break
		}
	}
}

func TestBatchesKeepLabelsWithTheirRows(t *testing.T) {
	const rows, columns = 2500, 1000
	var text, labels strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d%s\n", i, strings.Repeat(",1", columns))
		fmt.Fprintln(&labels, i)
	}
	var got, want []string
	batches := 0
	options := data.ReadOptions{Labels: temporary(t, labels.String())}
	for d, err := range data.Batches(strings.NewReader(text.String()), "f", options) {
		for _, y := range testkit.Must(testkit.Must(testkit.Must(d, err).Target()).Numbers()) {
			got = append(got, fmt.Sprint(y))
		}
		want = append(want, testkit.Must(d.Cells("1"))...)
		batches++
	}
	if batches < 2 || len(got) != rows || !slices.Equal(got, want) {
		t.Errorf("%d batches, whose %d labels do not all match their rows", batches, len(got))
	}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("hundreds of megabytes")
	}
	var bomb bytes.Buffer
	z := testkit.Must(zstd.NewWriter(&bomb, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	comments := &endless{text: "#" + strings.Repeat(" ", 1<<16) + "\n"}
	testkit.Must(io.CopyN(z, io.MultiReader(strings.NewReader("1 1:1\n1 1:2\n1 1:3\n"), comments), 300<<20))
	testkit.Must(0, z.Close())
	after := func(start, rest string) io.Reader {
		return io.MultiReader(strings.NewReader(start), &endless{text: strings.Repeat(rest, 4096)})
	}
	for want, source := range map[string]io.Reader{
		"f:1: this line, or a quote that opens on it, runs past": after("", "x"),
		"f:3: this line, or a quote that opens on it, runs past": after("a,b\n1,2\n\"", "3,4\n"),
		"where a table has 1 to 1048576":                         strings.NewReader(strings.Repeat("1,", 1<<21) + "\n"),
		"is not rows of 1 to 1048576 columns":                    after(idx(8, []uint32{1, 1 << 21}, ""), "x"),
		"and this machine has":                                   after(idx(8, []uint32{1 << 30, 1 << 19}, ""), "x"),
		"decompress the file first":                              &bomb,
	} {
		_, err := data.Read(source, "f", data.ReadOptions{})
		testkit.WantError(t, err, want)
	}

	var classes strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&classes, "c%d 1:1\n", i)
	}
	_, err := contents(classes.String(), data.ReadOptions{})
	testkit.WantError(t, err, "f:1001:", "more than 1000 different values")
}
