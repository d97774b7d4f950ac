package data_test

import (
	"fmt"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestNumPyTypesAreBelieved(t *testing.T) {
	for array, want := range map[string]string{
		"big":      "[9223372036854775809 9223372036854775810 7]",
		"negative": "[-1152921504606846977 -1152921504606846978 7]",
		"strings":  "[042 42 NA]",
		"booleans": "[true false]",
		"singles":  "[0.1 -999.9 1e-30]",
		"months":   "[1969-12-01 2021-02-01]",
		"weeks":    "[1970-01-01 1970-01-15 1969-12-18]",
		"instants": "[1969-12-31T23:59:59.5 2021-02-03T04:05:06.000000007 2021-02-03]",
		"hours":    "[1.5 -0.25]",
		"micros":   "[1 0.25 0]",
	} {
		got, err := labelsOf(fixture("numpy/targets.npz"), data.ReadOptions{Array: "x", Target: array})
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", array, got, err, want)
		}
	}
}

func TestFloat32MatchesAMarkAsInText(t *testing.T) {
	for _, mark := range []string{"-999.9", "-999.9000244140625"} {
		options := data.ReadOptions{Missing: []string{mark}}
		wantContents(t, mark, fixture("numpy/marks.npy"), options, "[[0.2] [0.1] [0.3]] [0 1] [0 1 0]")
	}
}

func TestAnotherArrayDoesNotStandInForTheTarget(t *testing.T) {
	for name, wayOut := range map[string]string{"objects.npz": "astype(str)", "one-hot.npz": "y.argmax(axis=1)"} {
		d := testkit.Must(read(fixture("numpy/"+name), data.ReadOptions{})) // which can still be predicted
		_, err := d.Target()
		testkit.WantError(t, err, wayOut)
		if got := fmt.Sprint(d.Columns()); got != "[1 2]" {
			t.Errorf("%s: the columns are %s", name, got)
		}
	}
}

func TestAVersion1EncodingReadsAFloat32ToItsLastBit(t *testing.T) {
	const saved = `{"scale":"none","columns":[{"name":"1","role":"number","scaler":{"center":0,"spread":1}},` +
		`{"name":"2","role":"target"}]}`
	var e data.Encoding
	testkit.Must(0, e.UnmarshalJSON([]byte(saved)))
	x, _, err := e.Apply(testkit.Must(read(fixture("numpy/marks.npy"), data.ReadOptions{})))
	if got := testkit.Rows(testkit.Must(x, err))[1][0]; got != float64(float32(0.1)) {
		t.Errorf("got %v", got)
	}
}
