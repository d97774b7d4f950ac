package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestTablesAsRWritesThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.kw")
	for name, wants := range map[string][]string{
		"glass.csv":         {`"task":"classify"`, `"features":9`},
		"servo-raw.csv":     {`"task":"regress"`},
		"breast-cancer.csv": {`{"name":"Id","kind":"unused"}`, `{"name":"Bare.nuclei","kind":"number"}`},
		"house-votes.csv":   {"pass --target Class", "left out 104 of 435 rows"},
	} {
		got := mustRun(t, "train", testkit.Data(t, "tables/"+name), "-o", path)
		got += mustRun(t, "inspect", path, "--json")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %s in %s", name, want, got)
			}
		}
	}
}

func TestOneTableInThreeDialects(t *testing.T) {
	const lines = 215 // a header, and the rows
	path := filepath.Join(t.TempDir(), "m.kw")
	dialects := []string{"glass.csv", "glass-semicolons.csv", "glass-row-names.txt"}
	var want string
	for _, trained := range dialects {
		mustRun(t, "train", testkit.Data(t, "tables/"+trained), "-o", path)
		for _, name := range dialects {
			got := mustRun(t, "predict", path, testkit.Data(t, "tables/"+name), "--decision", "--quiet")
			if want == "" {
				want = got
			}
			if got != want || strings.Count(got, "\n") != lines {
				t.Errorf("the model of %s predicts %s differently", trained, name)
			}
		}
	}
}
