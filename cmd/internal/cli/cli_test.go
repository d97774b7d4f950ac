package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keys": keys},
	})
}

// exits CODE ARG... runs kernwright, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("kernwright", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// keys KEY[=VALUE]... checks that standard output is one JSON object with these keys. A dot means nesting.
func keys(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte(ts.ReadFile("stdout"))
	for _, arg := range args {
		path, want, compare := strings.Cut(arg, "=")
		value := json.RawMessage(text)
		for key := range strings.SplitSeq(path, ".") {
			var object map[string]json.RawMessage
			ts.Check(json.Unmarshal(value, &object))
			value = object[key]
		}
		if value == nil || compare && string(value) != want {
			ts.Fatalf("%s is %s, in %s", arg, value, text)
		}
	}
}

// hardProblem is one that takes minutes: noise, at a high cost and a tight tolerance.
func hardProblem() (text []byte, flags []string) {
	rng := testkit.Rand(1)
	for range 8000 {
		text = fmt.Appendf(text, "%d,%.5f,%.5f,%d\n", rng.IntN(1000), rng.Float64(), rng.Float64(), rng.IntN(2))
	}
	return text, []string{"--cost", "1e8", "--tol", "1e-9"}
}

func TestTimeLimitKeepsTheModel(t *testing.T) {
	text, flags := hardProblem()
	path := filepath.Join(t.TempDir(), "m.kw")
	var stdout, stderr bytes.Buffer
	code := Run(t.Context(), append([]string{"train", "-", "-o", path, "--json", "-q", "--time-limit", "1"}, flags...), bytes.NewReader(text), &stdout, &stderr)
	if code != 0 || !strings.Contains(stdout.String(), `"converged":false`) || !strings.HasPrefix(stderr.String(), "warning: not converged") {
		t.Fatalf("exit %d with %s and %s", code, &stdout, &stderr)
	}
	if code := Run(t.Context(), []string{"eval", path, "-"}, bytes.NewReader(text), &stdout, &stderr); code != 0 {
		t.Errorf("eval: exit %d with %s", code, &stderr)
	}
}

func TestTimeLimitEndsAReadThatBlocks(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	folder := t.TempDir()
	var stderr bytes.Buffer
	code := Run(t.Context(), []string{"train", "-", "-o", filepath.Join(folder, "m.kw"), "--time-limit", "10ms"}, r, &stderr, &stderr)
	if left := testkit.Must(os.ReadDir(folder)); code != exitFailure || !strings.Contains(stderr.String(), "raise --time-limit") || len(left) > 0 {
		t.Errorf("exit %d with %s, leaving %v", code, &stderr, left)
	}
}

func TestInterruptLeavesTheOldFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another here")
	}
	text, flags := hardProblem()
	folder := t.TempDir()
	path := filepath.Join(folder, "m.kw")
	testkit.Must(0, os.WriteFile(path, []byte("old"), 0o600))
	command := exec.CommandContext(t.Context(), "kernwright", append([]string{"train", "-", "-o", path}, flags...)...)
	command.Stdin = bytes.NewReader(text)
	stderr := bufio.NewReader(testkit.Must(command.StderrPipe()))
	testkit.Must(0, command.Start())
	testkit.Must(stderr.ReadString('\n')) // the note about the header comes between reading and training
	testkit.Must(0, command.Process.Signal(os.Interrupt))
	said := testkit.Must(stderr.ReadString('\n'))
	err := command.Wait()
	left, kept := testkit.Must(os.ReadDir(folder)), string(testkit.Must(os.ReadFile(path)))
	if command.ProcessState.ExitCode() != exitFailure || said != "kernwright: interrupted\n" || len(left) != 1 || kept != "old" {
		t.Errorf("%v with %q, leaving %v with %q", err, said, left, kept)
	}
}
