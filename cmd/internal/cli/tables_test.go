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

func TestAClassColumnThatComesFirstMustBeNamed(t *testing.T) {
	train := []string{"train", testkit.Data(t, "tables/house-votes.csv"), "-o", filepath.Join(t.TempDir(), "m.kw")}
	if got := execute(t, nil, train...); got.code == 0 || !strings.Contains(got.stderr, "pass --target Class") {
		t.Errorf("with no target named: %+v", got)
	}
	if got := mustRun(t, append(train, "--target", "V16")...); !strings.Contains(got, "left out 104 of 435 rows") {
		t.Errorf("with the last column named: %s", got)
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
