package data_test

import (
	"fmt"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
)

func TestTypedTextsThatRecurAreCodesEvenIfTheySpellFractions(t *testing.T) {
	const rows = 120
	for values, features := range map[int]int{30: 30, rows: 1} {
		var cells [][]data.Value
		for i := range rows {
			cells = append(cells, []data.Value{data.Text(fmt.Sprintf("250.%d", 1+i%values)), data.Text("a")})
		}
		d := testkit.Must(data.NewTable([]string{"code", "y"}, cells, data.ReadOptions{}))
		e, _, err := data.FitEncoding(d, data.NoScale)
		if err != nil || e.Features() != features {
			t.Errorf("%d values: got %v, want %d features", values, err, features)
		}
	}
}

func TestWholeDaysAreDurationsUnlessAmongWords(t *testing.T) {
	var none data.ReadOptions
	if got := feature(none, "1 day", "15 days", "-2 days", "12:00:00"); got != "[[1] [15] [-2] [0.5]]" {
		t.Errorf("durations: %s", got)
	}
	if got := feature(none, "30 days", "60 days", "prepaid"); got != "[[1 0 0] [0 1 0] [0 0 1]]" {
		t.Errorf("terms: %s", got)
	}
}

func TestClassesMayBeListedThatSpellOneNumber(t *testing.T) {
	d := testkit.Must(read(labelled(`"2.10" "2.1" "2.10" "2.1"`), data.ReadOptions{}))
	m, _, err := svm.Train(t.Context(), d, svm.Settings{Classes: []string{"2.1", "2.10"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(m.Parts().Labels); got != "[2.1 2.10]" {
		t.Errorf("the classes are %s", got)
	}
}
