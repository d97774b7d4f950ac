package data_test

import (
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/machine"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestAFileInBatchesIsJudgedAsAWhole(t *testing.T) {
	const header, full, gap, fifth = "a,b,y\n", "1,2,p\n", ",2,p\n", 450_000
	training := testkit.Must(data.Read(strings.NewReader(header+full+"2,3,q\n"), "train.csv", data.ReadOptions{}))
	e, _, err := data.FitEncoding(training, data.AutoScale)
	if err != nil {
		t.Fatal(err)
	}
	encode := func(first, rest string) error {
		file := header + strings.Repeat(first, 2*fifth) + strings.Repeat(rest, 3*fifth)
		for batch, err := range data.Batches(strings.NewReader(file), "new.csv", data.ReadOptions{}) {
			if err != nil || batch.Len() > 2*fifth {
				t.Fatal("want several batches; error:", err)
			}
			if _, _, err := e.Apply(batch); err != nil {
				return err
			}
		}
		return nil
	}
	testkit.WantError(t, encode(full, gap), "1350000 of the 2250000 cells are missing")
	if err := encode(gap, full); err != nil {
		t.Errorf("a minority of gaps at the start: %v", err)
	}
}

func TestRowsThatWouldPassTheMachinesMemoryAreRefused(t *testing.T) {
	memory := machine.Memory
	machine.Memory = func() int64 { return 60e6 }
	t.Cleanup(func() { machine.Memory = memory })
	read := func(text string) (*data.Dataset, error) {
		return data.Read(strings.NewReader(text), "big", data.ReadOptions{})
	}

	for _, narrow := range []string{"1,2\n", "1 1:2\n"} {
		_, err := read(strings.Repeat(narrow, 600_000))
		testkit.WantError(t, err, "this machine has 0.06 GB")
	}

	// The cells are small, but each of 26 letters becomes a feature.
	var letters strings.Builder
	for i := range 200_000 {
		letters.WriteString(string(rune('a'+i%26)) + ",1\n")
	}
	d := testkit.Must(read("letter,y\n" + letters.String()))
	e, _, err := data.FitEncoding(d, data.AutoScale)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = e.Apply(d)
	testkit.WantError(t, err, "this machine has 0.06 GB")
}
