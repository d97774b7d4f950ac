package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// writeLabelled writes a table in which a number tells the labels apart, and returns each row's label.
func writeLabelled(path, column string, labels ...string) (perRow []string) {
	const rowsPerLabel = 10
	records := [][]string{{column, "y"}}
	for i := range rowsPerLabel * len(labels) {
		class := i % len(labels)
		records = append(records, []string{fmt.Sprint(float64(class) + float64(i)/1000), labels[class]})
		perRow = append(perRow, labels[class])
	}
	var text bytes.Buffer
	testkit.Must(0, csv.NewWriter(&text).WriteAll(records))
	writeFile(path, text.Bytes())
	return perRow
}

func readCSV(path string) [][]string {
	return testkit.Must(csv.NewReader(strings.NewReader(readFile(path))).ReadAll())
}

func TestEveryCSVGuardsOnlyFormulas(t *testing.T) {
	t.Chdir(t.TempDir())
	want := writeLabelled("t.csv", "x", "=1+1", "Paris, TX", "+ve", "a\tb\nc")
	for i, label := range want {
		want[i] = strings.Replace(label, "=", "'=", 1)
	}
	mustRun(t, "tune", "t.csv", "--kernel=gaussian,rate=4", "--cost=10", "-o=m.kw", "--predictions=held.csv")
	mustRun(t, "predict", "m.kw", "t.csv", "-o=predicted.csv")
	for _, path := range []string{"held.csv", "predicted.csv"} {
		if got := slices.Concat(readCSV(path)...); !slices.Equal(got, want) {
			t.Errorf("%s has %q", path, got)
		}
	}
}

func TestNoControlCharacterReachesTheTerminal(t *testing.T) {
	t.Chdir(t.TempDir())
	writeLabelled("t.csv", "x\x1b[2J", "\x1b[31mred", "a\tb", "two\nlines", "\u009b0m")
	for _, args := range [][]string{
		{"train", "t.csv", "-o=m.kw", "--cost=10"},
		{"inspect", "m.kw"},
		{"eval", "m.kw", "t.csv"},
		{"predict", "m.kw", "t.csv"},
		{"grow", "t.csv", "-o=small.kw", "--atoms=4", "--positive=two\nlines"},
		{"train", "t.csv", "-o=m.kw", "--class-weight=two\nlines\x1b=2"},
		{"train", "two\nlines\x1b.csv", "-o=m.kw"},
		{"train", "t.csv", "--two\nlines\x1b"},
	} {
		got := execute(t, nil, args...)
		shown := got.stdout + got.stderr
		if strings.ContainsAny(shown, "\x1b\t\u009b") || strings.Contains(shown, "two\n") ||
			!strings.Contains(shown, `two\nlines`) {
			t.Errorf("%q showed %q", args, shown)
		}
	}

	var shown strings.Builder
	testkit.Must(fmt.Fprint(screen{terminal: &shown}, "1,\x1b[31m\n2,a\tb\n"))
	if want := `1,\x1b[31m` + "\n" + `2,a\tb` + "\n"; shown.String() != want {
		t.Errorf("CSV on a terminal is %q", shown.String())
	}
}

func TestWhatThinWritesIsReadAsTheSameTable(t *testing.T) {
	t.Chdir(t.TempDir())
	table := []byte("+x,=f(x),code,y\n")
	kinds := []string{"=1+1", "''=1+1", "+ve", `"Paris, TX"`, `"NA"`}
	for i := range 40 {
		table = fmt.Appendf(table, "%d.5,%s,\"00%d\",%s\n", i*i%17, kinds[i%5], i%3, kinds[i%4+1])
	}
	writeFile("all.csv", table)
	mustRun(t, "thin", "all.csv", "--points=40", "-o=thin.csv")
	var compared struct{ MMD float64 }
	testkit.Must(0, json.Unmarshal([]byte(mustRun(t, "mmd", "all.csv", "thin.csv", "--json", "-q")), &compared))
	testkit.Near(t, "the MMD from all of its own rows", compared.MMD, 0, 1e-7)

	mustRun(t, "thin", "thin.csv", "--points=40", "-o=again.csv")
	if got := readCSV("again.csv")[0]; !slices.Equal(got, readCSV("thin.csv")[0]) {
		t.Errorf("thinned again, the table has the columns %q", got)
	}

	mustRun(t, "train", "thin.csv", "--target=y", "--ignore=weight", "-o=thin.kw")
	mustRun(t, "train", "all.csv", "-o=all.kw")
	got := mustRun(t, "inspect", "thin.kw")
	want := mustRun(t, "inspect", "all.kw")
	if !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
