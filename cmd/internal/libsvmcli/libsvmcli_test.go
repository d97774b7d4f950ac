package libsvmcli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
)

var programs = map[string]Program{"svm-train": Train, "svm-predict": Predict, "svm-scale": Scale}

func TestMain(m *testing.M) {
	commands := map[string]func(){}
	for name, p := range programs {
		commands[name] = func() { os.Exit(Main(p)) }
	}
	testscript.Main(m, commands)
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
	})
}

// ours runs one of our programs in this process, and returns its standard output.
func ours(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := programs[program].Run(t.Context(), args, &stdout, &stderr); code != 0 {
		t.Fatalf("%s %q: exit %d with %s", program, args, code, &stderr)
	}
	return stdout.String()
}

func contents(path string) string { return string(testkit.Must(os.ReadFile(path))) }

func writeFile(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	testkit.Must(0, os.WriteFile(path, text, 0o600))
	return path
}

var numeral = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)

// numbers returns a text's numbers, and the text with # in their place.
func numbers(text string) (values []float64, shape string) {
	for _, word := range numeral.FindAllString(text, -1) {
		values = append(values, testkit.Must(strconv.ParseFloat(word, 64)))
	}
	return values, numeral.ReplaceAllString(text, "#")
}

// sameText checks that two texts differ only in their numbers, by at most the
// tolerance times 1 plus their size.
func sameText(t *testing.T, what, got, want string, tolerance float64) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%s:\n%.2000s\nwant:\n%.2000s", what, got, want)
	}
	for i, line := range wantLines {
		a, shape := numbers(gotLines[i])
		b, wanted := numbers(line)
		same := shape == wanted
		for j := 0; same && j < len(a); j++ {
			same = math.Abs(a[j]-b[j]) <= tolerance*(1+math.Abs(b[j]))
		}
		if !same {
			t.Fatalf("%s, line %d: got %q, want %q", what, i+1, gotLines[i], line)
		}
	}
}

func TestAnInterruptionIsCalledThat(t *testing.T) {
	rows := writeFile(t, []byte("1 1:1\n2 1:-1\n1 1:2\n2 1:-2\n"))
	model := rows + ".model"
	ours(t, "svm-train", rows, model)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, args := range [][]string{
		{"svm-train", rows, model},
		{"svm-train", "-v", "2", rows},
		{"svm-predict", rows, model, rows + ".out"},
	} {
		var stderr bytes.Buffer
		code := programs[args[0]].Run(ctx, args[1:], io.Discard, &stderr)
		if code != 1 || stderr.String() != "interrupted\n" {
			t.Errorf("%q: exit %d with %q", args, code, &stderr)
		}
	}
}

// stuckWriter ends a context at its first write, and then blocks as a full pipe does.
type stuckWriter struct {
	cancel  context.CancelFunc
	release <-chan struct{}
}

func (w stuckWriter) Write([]byte) (int, error) {
	w.cancel()
	<-w.release
	return 0, io.ErrClosedPipe
}

func TestAnInterruptionEndsWorkThatIsBlocked(t *testing.T) {
	rows := writeFile(t, []byte("1 1:1\n2 1:-1\n"))
	model := rows + ".model"
	ours(t, "svm-train", rows, model)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stdout := stuckWriter{cancel: cancel, release: t.Context().Done()}
	var stderr bytes.Buffer
	code := Predict.Run(ctx, []string{rows, model, standardOutput}, stdout, &stderr)
	if code != 1 || stderr.String() != "interrupted\n" {
		t.Errorf("exit %d with %q", code, &stderr)
	}
}

func TestRemediesNameOnlyOurOptions(t *testing.T) {
	err := diag.Errorf("too large").
		Advise("pass %v", diag.Task.To("regress")).
		Advise("name another %v", diag.Target).
		Advise("lower %v", diag.Rate)
	if got := diag.Spell(failure(err), spell); got != "ERROR: too large; pass -s 3, or lower gamma" {
		t.Errorf("got %q", got)
	}
}

func TestGeneratorIsGlibcs(t *testing.T) {
	g := newGenerator()
	if got := fmt.Sprint(g.next(), g.next(), g.next()); got != "1804289383 846930886 1681692777" {
		t.Errorf("the first numbers are %s", got)
	}
}

// The figures are LIBSVM's.
func TestHeartScale(t *testing.T) {
	heart := testkit.Data(t, "bench/heart_scale")
	model := filepath.Join(t.TempDir(), "model")
	sameText(t, "training", withoutSteps(ours(t, "svm-train", heart, model)),
		"nu = 0.431029\nobj = -100.877288, rho = 0.424462\nnSV = 132, nBSV = 107\nTotal nSV = 132\n", 5e-4)
	sameText(t, "prediction", ours(t, "svm-predict", heart, model, os.DevNull),
		"Accuracy = 86.6667% (234/270) (classification)\n", 0)
	sameText(t, "validation", ours(t, "svm-train", "-q", "-v", "5", heart), "Cross Validation Accuracy = 82.963%\n", 0)
}

var steps = regexp.MustCompile(`(?m)^([.*]*|optimization finished, #iter = \d+|WARNING: using -h 0 may be faster)\n`)

// withoutSteps drops the lines that tell of the solver's own path.
func withoutSteps(printed string) string { return steps.ReplaceAllString(printed, "") }

// A file of many batches is read twice.
func TestScaleALargeFile(t *testing.T) {
	if testing.Short() {
		t.Skip("a large file")
	}
	// Rows this full are stored densely, at 8 bytes a column.
	const rows = 600_000
	got := ours(t, "svm-scale", "-l", "0", writeFile(t, []byte(strings.Repeat("1 32:1\n", rows)+"2 1:5 32:4\n1\n")))
	if got != strings.Repeat("1 32:0.25 \n", rows)+"2 1:1 32:1 \n1 \n" {
		t.Errorf("got %d bytes, which start %.40q", len(got), got)
	}
}
