package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kernwright": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("KERNWRIGHT_ISA", os.Getenv("KERNWRIGHT_ISA"))
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Setenv("SMALL", testkit.Must(filepath.Abs("../../../testdata/libsvm")))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keys": keys, "encode": encode},
	})
}

// exits CODE ARG... runs kernwright, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("kernwright", args[1:]...)
	if fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// keys KEY[=VALUE]... checks that standard output is one JSON object with these keys. A dot means nesting.
func keys(ts *testscript.TestScript, _ bool, args []string) {
	stdout := []byte(ts.ReadFile("stdout"))
	for _, arg := range args {
		path, want, compare := strings.Cut(arg, "=")
		value := json.RawMessage(stdout)
		for key := range strings.SplitSeq(path, ".") {
			var object map[string]json.RawMessage
			ts.Check(json.Unmarshal(value, &object))
			value = object[key]
		}
		if value == nil || compare && string(value) != want {
			ts.Fatalf("%s is %s, in %s", arg, value, stdout)
		}
	}
}

// encode FILE... rewrites files in Windows-1251, which has the letters А to я in order from 0xC0.
func encode(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		var encoded []byte
		for _, r := range ts.ReadFile(name) {
			if 'А' <= r && r <= 'я' {
				r += 0xC0 - 'А'
			}
			encoded = append(encoded, byte(r))
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), encoded, 0o600))
	}
}

// An outcome is what a command line left.
type outcome struct {
	code           int
	stdout, stderr string
}

// execute runs a command line in this process.
func execute(t *testing.T, stdin io.Reader, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := Run(t.Context(), args, stdin, &stdout, &stderr)
	return outcome{code: code, stdout: stdout.String(), stderr: stderr.String()}
}

// mustRun runs a command line that must succeed, and returns its notes and then its output.
func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	got := execute(t, nil, args...)
	if got.code != 0 {
		t.Fatalf("%v: %+v", args, got)
	}
	return got.stderr + got.stdout
}

func readFile(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func writeFile(path string, content []byte) { testkit.Must(0, os.WriteFile(path, content, 0o644)) }

// writeRings writes a table of two features and three classes, with markup in every name.
func writeRings(path string, rows int) {
	rng := testkit.Rand(1)
	table := []byte("<b>x,y&amp;,</svg>ring\n")
	for range rows {
		x, y := rng.NormFloat64(), rng.NormFloat64()
		ring := min(int(x*x+y*y+rng.Float64()/2), 2)
		table = fmt.Appendf(table, "%.4f,%.4f,<i>%d\n", x, y, ring)
	}
	writeFile(path, table)
}
