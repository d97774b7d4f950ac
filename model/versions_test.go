package model_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// Each folder of testdata has models as one format version wrote them, with
// their data, and what "predict --decision" then gave. They must never be rewritten.
func TestEveryFormatVersionPredictsAsItDid(t *testing.T) {
	for _, file := range []string{"v1/table.csv", "v1/classes.csv", "v1/numbers.csv", "v1/sparse.txt", "v1/dense.txt", "v1/constant.txt", "v1/images.idx"} {
		path := filepath.Join("testdata", file)
		stem := strings.TrimSuffix(path, filepath.Ext(path))
		m, d := testkit.Must(model.LoadFile(stem+".kw")), testkit.Must(data.ReadFile(path, data.ReadOptions{}))
		wants := testkit.Must(csv.NewReader(strings.NewReader(string(testkit.Must(os.ReadFile(stem + ".want"))))).ReadAll())[1:]
		if len(wants) != d.Len() {
			t.Fatalf("%s: %d answers for %d rows", file, len(wants), d.Len())
		}
		for i, p := range predict(t, m, d) {
			if m.Parts().Task == model.Classify && p.Label != wants[i][0] {
				t.Errorf("%s: %s, want %s", d.Place(i), p.Label, wants[i][0])
			}
			if len(wants[i]) == 2 {
				p.Decisions = []float64{p.Value}
			}
			for o, want := range wants[i][1:] {
				testkit.Near(t, d.Place(i), p.Decisions[o], testkit.Must(strconv.ParseFloat(want, 64)), 1e-5)
			}
		}
	}
}
