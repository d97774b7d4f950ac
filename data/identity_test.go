package data_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

func classesOf(d *data.Dataset) (string, error) {
	target, err := d.Target()
	if err != nil {
		return "", err
	}
	labels, _, err := target.Classes()
	return fmt.Sprint(labels), err
}

func labelsOf(text string, options data.ReadOptions) (string, error) {
	d, err := read(text, options)
	if err != nil {
		return "", err
	}
	return classesOf(d)
}

// labelled returns a table whose last column has the given cells, which spaces split.
func labelled(cells string) string {
	lines := []string{"x,y"}
	for i, cell := range strings.Fields(cells) {
		lines = append(lines, fmt.Sprintf("%d.5,%s", i, cell))
	}
	return strings.Join(lines, "\n")
}

func TestLabelsAreIdentities(t *testing.T) {
	for cells, want := range map[string]string{
		"610000000000000001 610000000000000002 610000000000000001.0": "[610000000000000001 610000000000000002]",

		"2.1 2.10 2.A 2.1":     "[2.1 2.10 2.A]",
		"+1 1 1.0 2":           "[+1 2]",
		"042 42 042":           "[042 42]",
		`"EU" "NA" "" "AS"`:    "[EU NA AS]",
		`"1.5" "NA" "2"`:       "[1.5 2]",
		`"2.1" "2.10" "2.2"`:   "[2.1 2.10 2.2]",
		"cat NA dog":           "[cat dog]",
		"YES NA NO":            "[YES NO]",
		"yes Yes YES no No":    "[yes no]",
		"A a B":                "[A a B]",
		"yes Yes no sometimes": "[yes Yes no sometimes]",
	} {
		if got, err := labelsOf(labelled(cells), data.ReadOptions{}); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", cells, got, err, want)
		}
	}
}

func TestABareNAAmongCodesIsAskedAbout(t *testing.T) {
	text := labelled("EU NA APAC")
	_, err := labelsOf(text, data.ReadOptions{})
	testkit.WantError(t, err, `f:3: column "y"`, "NotMissing=NA", "Missing=NA")
	for want, options := range map[string]data.ReadOptions{
		"[EU NA APAC]": {NotMissing: []string{"NA"}},
		"[EU APAC]":    {Missing: []string{"NA"}},
	} {
		if got, err := labelsOf(text, options); got != want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
	wantContents(t, "numbers keep their gaps", "x,y\n1,NA\nNA,EU\n3,NA\n", data.ReadOptions{NotMissing: []string{"NA"}},
		"[[1] [2] [3]] [NA EU] [0 1 0]")
}

func TestValuesInMemoryAreBelieved(t *testing.T) {
	labels := []string{"042", "42", "NA", "42.0", "yes", "Yes"}
	var rows [][]data.Value
	for i, label := range labels {
		rows = append(rows, []data.Value{data.Number(float64(i)), data.Text(label)})
	}
	table := testkit.Must(data.NewTable([]string{"x", "y"}, rows, data.ReadOptions{}))
	for _, d := range []*data.Dataset{table, testkit.Must(table.WithLabels(labels))} {
		if got, err := classesOf(d); got != fmt.Sprint(labels) || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, labels)
		}
	}
}

func TestEveryColumnKeepsItsCodes(t *testing.T) {
	const codes = "[007 2.10 +44 12E3 610000000000000001 -0.50 7]"
	text := "code,y\n" + strings.ReplaceAll(strings.Trim(codes, "[]"), " ", ",a\n") + ",b\n"
	d := testkit.Must(read(text, data.ReadOptions{}))
	if got := fmt.Sprint(testkit.Must(d.Cells("code"))); got != codes {
		t.Errorf("got %s, want %s", got, codes)
	}
}
