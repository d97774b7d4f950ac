package cli

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// said runs a command that must succeed, and returns both its streams.
func said(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	if code := Run(t.Context(), args, nil, &out, &out); code != 0 {
		t.Fatalf("%v: exit %d with %s", args, code, &out)
	}
	return out.String()
}

func TestTablesAsRWritesThem(t *testing.T) {
	m := filepath.Join(t.TempDir(), "m.kw")
	for name, wants := range map[string][]string{
		"glass.csv":         {`"task":"classify"`, `"features":9`},
		"servo-raw.csv":     {`"task":"regress"`},
		"breast-cancer.csv": {`{"name":"Id","kind":"unused"}`, `{"name":"Bare.nuclei","kind":"number"}`},
		"house-votes.csv":   {"pass --target Class", "left out 104 of 435 rows"},
	} {
		got := said(t, "train", testkit.Data(t, "tables/"+name), "-o", m) + said(t, "inspect", m, "--json")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %s in %s", name, want, got)
			}
		}
	}

	glasses, want := []string{"glass.csv", "glass-semicolons.csv", "glass-row-names.txt"}, ""
	for _, trained := range glasses {
		said(t, "train", testkit.Data(t, "tables/"+trained), "-o", m)
		for _, name := range glasses {
			got := said(t, "predict", m, testkit.Data(t, "tables/"+name), "--decision", "--quiet")
			if want == "" {
				want = got
			}
			if got != want || strings.Count(got, "\n") != 215 {
				t.Errorf("the model of %s predicts %s differently", trained, name)
			}
		}
	}
}
