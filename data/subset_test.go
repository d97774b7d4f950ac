package data_test

import (
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestRefitKeepsTheColumnsAndForgetsTheOtherRows(t *testing.T) {
	const text = "size,rare,colour,y\n1,0,red,1\n,0,red,2\n3,0,green,3\n100,7,blue,4\n"
	d := testkit.Must(data.Read(strings.NewReader(text), "t.csv", data.ReadOptions{}))
	whole, _, err := data.FitEncoding(d, data.MinMax)
	if err != nil {
		t.Fatal(err)
	}
	x, notes, err := testkit.Must(dataops.Refit(whole, testkit.Must(d.Select([]int{0, 1, 2})))).Apply(d)
	if err != nil || notes != nil {
		t.Fatal(err, notes)
	}
	want := [][]float64{{-1, 0, 0, 0, 1}, {0, 0, 0, 0, 1}, {1, 0, 0, 1, 0}, {98, 7, 1, 0, 0}}
	for i, row := range testkit.Rows(x) {
		for j, v := range row {
			testkit.Near(t, "feature", v, want[i][j], 1e-15)
		}
	}
	if got := dataops.Place(testkit.Must(d.Select([]int{3})), 0).String(); got != "t.csv:5" {
		t.Errorf("the last row is at %s", got)
	}
	for _, rows := range [][]int{{1, 1}, {-1}, {4}} {
		_, err = d.Select(rows)
		testkit.WantError(t, err, "must rise")
	}
	_, err = dataops.Refit(whole, data.FromMatrix(x))
	testkit.WantError(t, err, "not the columns")
}
