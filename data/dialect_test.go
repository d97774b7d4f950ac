package data_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestADialectDecidesWhatAFileLeavesOpen(t *testing.T) {
	english := data.Dialect{Grouped: true}
	german := data.Dialect{DecimalComma: true, Grouped: true}
	cyrillic := data.Dialect{Encoding: "windows-1251"}
	for _, c := range []struct {
		text    string
		dialect data.Dialect
		want    string
	}{
		{text: "x;y\n8,000;a\n2;b\n", dialect: english, want: "[[8000] [2]] [a b] [0 1]"},
		{text: "x,y\n\"8,000\",a\n2,b\n", dialect: english, want: "[[8000] [2]] [a b] [0 1]"},
		{text: "x;y\n8,000;a\n2,5;b\n", dialect: english, want: "[[8] [2.5]] [a b] [0 1]"},
		{text: "x\ty\n8.000\ta\n2\tb\n", dialect: german, want: "[[8000] [2]] [a b] [0 1]"},
		{text: "x,y\n8.000,a\n2.5,b\n", dialect: german, want: "[[8] [2.5]] [a b] [0 1]"},
		{text: "x,y\n1,\xe4\xe0\n2,b\n", dialect: cyrillic, want: "[[1] [2]] [да b] [0 1]"},
		{text: "x,y\n1,да\n2,b\n", dialect: cyrillic, want: "[[1] [2]] [да b] [0 1]"},
		{text: "x,y\n1,a\n2,b\n", dialect: data.Dialect{Encoding: "utf-16le"}, want: "[[1] [2]] [a b] [0 1]"},
	} {
		wantContents(t, c.text, c.text, data.ReadOptions{Dialect: c.dialect}, c.want)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"x;y\n850;a\n1.250;b\n":                    "cannot tell whether 1.250 is a fraction or thousands",
		"x,y\n1,a\n2,\xe4\xe0\n":                   "f:3: this is not UTF-8 text",
		"% Iris\n\n@RELATION iris\n@DATA\n5.1,a\n": "ARFF",
	} {
		_, err := read(text, data.ReadOptions{})
		testkit.WantError(t, err, want)
	}
}

func TestMonthsYearsAndDurationsInText(t *testing.T) {
	for cells, want := range map[string]string{
		"2021-01|2021-03":            "[[18628] [18687]]",
		"Jan 2021|March 2021":        "[[18628] [18687]]",
		"01/2021|3/2021":             "[[18628] [18687]]",
		"31/12/55|31/12/30":          "[[-5115] [22279]]",
		"1 days 12:00:00|06:00:00":   "[[1.5] [0.25]]",
		"-1 days +18:00:00|36:00:00": "[[-0.25] [1.5]]",
	} {
		first, second, _ := strings.Cut(cells, "|")
		wantContents(t, cells, "x,y\n"+first+",a\n"+second+",b\n", data.ReadOptions{}, want+" [a b] [0 1]")
	}
}

func TestARowOfEmptyCellsIsARow(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n,\n1,2\n\n,\n3,4\n,\n": `["" "1" "" "3" ""]`,
		"a\n1\n\n3\n\n":              `["1" "" "3"]`,
		",\n1,2\n3,4\n":              `["" "1" "3"]`,
	} {
		var cells []string
		for d, err := range data.Batches(strings.NewReader(text), "f", data.ReadOptions{}) {
			cells = append(cells, testkit.Must(testkit.Must(d, err).Cells("1"))...)
		}
		if got := fmt.Sprintf("%q", cells); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFilePastTheLimitIsRefusedBeforeItIsHeld(t *testing.T) {
	const limit = 256 << 20
	megabyte := zipped(strings.Repeat("0,1\n", 1<<18))
	file := strings.Repeat(megabyte, 300) // gzip's members may follow one another
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := read(file, data.ReadOptions{})
	runtime.ReadMemStats(&after)
	testkit.WantError(t, err, "past the limit")
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit/4 {
		t.Errorf("refusing took %d MB", allocated>>20)
	}
}
